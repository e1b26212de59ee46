"""Lets a caller that waits anyway read a port itself, which saves waking a second thread."""

import math
import os
import select
import sys
import threading
from collections.abc import Callable


class Handover:
    """The port's thread is woken only for bytes that come while the port is not borrowed.

    Whoever reads the port holds `turn`.
    """

    IS_POSSIBLE = sys.platform == "linux"

    def __init__(self, descriptor: int) -> None:
        self.turn, self._descriptor = threading.Lock(), descriptor
        self._poll, self._bell = select.epoll(), os.eventfd(0)
        self._poll.register(descriptor, select.EPOLLIN)
        self._poll.register(self._bell, select.EPOLLIN)

    def wait(self, seconds: float) -> None:
        self._poll.poll(None if seconds == math.inf else max(0.0, seconds))

    def borrow(self, read: Callable[[], None]) -> None:
        """Call `read` in the port's thread's stead, unless the port has been closed."""
        with self.turn:
            if not self._poll.closed:
                self._poll.modify(self._descriptor, select.EPOLLONESHOT)
                try:
                    read()
                except OSError:
                    pass  # the port's thread meets it too, and reopens the link
                finally:
                    self._poll.modify(self._descriptor, select.EPOLLIN)

    def ring(self) -> None:
        """No `wait` blocks from now on."""
        with self.turn:
            if not self._poll.closed:
                os.eventfd_write(self._bell, 1)

    def close(self) -> None:
        with self.turn:
            self._poll.close()
            os.close(self._bell)
