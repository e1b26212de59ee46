"""A glove of the test's own on each transport, which can drop its link."""

import socket
import threading
import time
from contextlib import closing, contextmanager, suppress

import numpy as np

from glovebench.core.data import Chunk
from glovebench.hil.listener import Listener
from glovebench.hil.serve.server import outlet_at
from glovebench.hil.sources.address import open_glove
from glovebench.hil.sources.simulated import open_simulated

SCHEMES = ("ble", "udp", "post", "ws")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def address_for(scheme):
    return "ble://my glove" if scheme == "ble" else f"{scheme}://127.0.0.1:{free_port()}"


@contextmanager
def playing(scheme, play):
    """The SOURCE of an outlet that `play` is given once a client is there."""

    def run():
        outlet.await_client()
        with suppress(OSError):
            play(outlet)

    with closing(outlet := outlet_at(address_for(scheme))):
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        yield outlet.address
        thread.join(5)


def sending(scheme, messages):
    return playing(scheme, lambda outlet: [outlet.send(each) for each in messages])


def read_all(glove, size):
    """The batches of the first `size` bytes, and of the end that follows them."""
    batches = []
    for batch in glove.feed.batches():
        batches.append(batch)
        if sum(glove.feed.receiver.received) >= size or glove.source.now_s > 20:
            glove.feed.stop()
    return batches


def drop_trial(scheme, model, count, seed):
    """Seconds from each return of the glove to its first frame; the words; the times of gaps."""
    rng, returns, done = np.random.default_rng(seed), [], threading.Event()
    source = open_simulated(f"sim://?seed={seed}&link.loss=0", improvise=True).source

    def stretch(least_s, most_s):
        events = source.read(source.now_s + rng.uniform(least_s, most_s))
        return [each.data for each in events if isinstance(each, Chunk)]

    def play(outlet):
        for number in range(count + 1):
            if number:
                stretch(0.4, 1)  # what the glove signs while it is away
                outlet = dropped(outlet)
                returns.append(time.monotonic())
                outlet.await_client()
            for data in stretch(2, 6):
                outlet.send(data)
            time.sleep(0.15)
        done.set()
        if scheme in ("udp", "post"):
            outlet.close()

    def dropped(outlet):
        if scheme in ("ble", "ws"):
            outlet.drain()
            return outlet
        outlet.close()  # it comes back from another port, as after a restart
        time.sleep(rng.uniform(0.8, 1.1) if scheme == "udp" else 0.1)
        time.sleep(0.1)
        return outlet_at(outlet.address)

    flowed, times_s, words = [], [], []
    with playing(scheme, play) as address, open_glove(address) as glove:
        for batch, heard, _ in Listener(glove.feed, model).to_end():
            words += heard
            times_s += batch.frames.time_s.tolist()
            flowed += [time.monotonic()] * bool(len(batch.frames))
            if done.is_set() or glove.source.now_s > 10 + 4 * count:
                glove.feed.stop()
    waits_s = [min((t for t in flowed if t > back), default=np.inf) - back for back in returns]
    return waits_s, words, np.array(times_s)[1:][np.diff(times_s) > 0.3]
