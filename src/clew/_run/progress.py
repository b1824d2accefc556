"""The line that shows how a long call is getting on."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 0.1


class ProgressLine:
    """Appears on standard error, on a terminal or in a notebook, once work has lasted a second."""

    def __init__(self) -> None:
        self._due = _QUIET_SECONDS
        self._display: Progress | None = None

    def update(self, elapsed: float, describe: Callable[[], str], fraction: float | None) -> None:
        if elapsed < self._due:
            return
        self._due = elapsed + _SECONDS_BETWEEN_LINES
        if self._display is None:
            self._display = _open_display()
        self._display.update(
            self._display.task_ids[0],
            description=f"{elapsed:.0f} s  {describe()}",
            total=None if fraction is None else 1,
            completed=fraction or 0,
            refresh=True,
        )

    def close(self) -> None:
        if self._display is not None and not self._display.disable:
            self._display.stop()


def _open_display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    console = Console(stderr=True)
    display = Progress(
        BarColumn(bar_width=16),
        TextColumn("{task.description}", markup=False),
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        disable=not (console.is_terminal or console.is_jupyter),
    )
    display.add_task("", total=None)
    display.start()
    return display
