"""The record of what a search did."""

from dataclasses import dataclass, field

from clew._core.errors import InputError

PRUNINGS = ("canonical", "prune", "bound", "memo")


@dataclass
class Stats:
    """What a search did. Pass one as `stats=`, and the call fills it in afresh.

    Attributes:
        visited: states that the search reached and kept, the start included.
        expanded: states whose moves were generated.
        cuts: branches cut, by the name of the option that cut them: `canonical`, `prune`,
            `bound` and `memo`. `order` cuts nothing itself: its gain shows in the other figures.
        compiled: whether the search ended in compiled code.
        reason: why the search ended interpreted, or None if it did not.
        seconds: time spent in the call.
    """

    visited: int = 0
    expanded: int = 0
    cuts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(PRUNINGS, 0))
    compiled: bool = False
    seconds: float = 0.0
    reason: str | None = None


def check_stats(stats: object) -> None:
    """Refuse a `stats=` argument that is neither None nor a `Stats`."""
    if not isinstance(stats, Stats | None):
        raise InputError(f"stats must be a clew.Stats, not {stats!r}")
