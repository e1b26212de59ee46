"""Live channel bars, rate and loss in a terminal."""

import numpy as np
from rich.bar import Bar
from rich.console import Console, Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from glovebench.app.ui.health import Health
from glovebench.app.ui.scales import Scales
from glovebench.core.data import HANDS, Frames
from glovebench.core.text import printable
from glovebench.hil.glove import Glove

_REFRESH_S = 0.1  # as fast as a bar can be read


def monitor(glove: Glove) -> None:
    """Until the stream ends. Without a terminal, only the last state is printed."""
    health, scales, newest, shown_s = Health(glove.feed), None, None, -np.inf
    with Live(Text("Waiting for frames..."), console=Console(), auto_refresh=False) as live:
        for batch in glove.feed.batches():
            health.see(batch)
            if len(batch.frames):
                scales, newest = scales or Scales(batch.frames.layout), batch.frames
                scales.see(newest)
            is_due = glove.source.now_s - shown_s >= _REFRESH_S or glove.feed.ended
            if scales and newest and is_due:
                status = Text(health.text(), style="bold")
                live.update(Group(status, _bars(newest, scales)), refresh=True)
                shown_s = glove.source.now_s


def _bars(frames: Frames, scales: Scales) -> Table:
    values, (low, high) = frames.values[-1], scales.ends()
    shares = np.nan_to_num((values - low) / np.maximum(high - low, 1e-9)).clip(0, 1)
    rows = [
        (
            channel.hand,
            Text(printable(channel.name)),
            Bar(1, 0, share, color="cyan"),
            Text("none" if np.isnan(value) else f"{value:.4g}"),
        )
        for channel, share, value in zip(frames.layout.channels, shares, values, strict=True)
    ]
    sides = [[row[1:] for row in rows if (row[0] == "left") == (hand == "left")] for hand in HANDS]
    sides = [side for side in sides if side]
    table = Table.grid(padding=(0, 1), expand=True)
    for _ in sides:
        table.add_column(no_wrap=True)
        table.add_column(ratio=1)
        table.add_column(justify="right", width=9)
    for line in range(max(map(len, sides))):
        table.add_row(
            *(cell for side in sides for cell in (side[line] if line < len(side) else [""] * 3))
        )
    return table
