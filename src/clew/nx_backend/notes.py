"""What the backend keeps in a graph's cache, and its reasons to leave a call to NetworkX."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clew.nx_backend.conversion import Conversion


class HandOver(Exception):
    """NetworkX itself is to answer this call, or to say what is wrong with it."""


class Stale(HandOver):
    """The graph is no longer as it was converted."""


class StaleWeights(HandOver):
    """A weight is no longer as it was converted."""


class Notes:
    """NetworkX drops these whenever one of the graph's methods has finished changing it."""

    def __init__(self) -> None:
        self.conversion: Conversion | None = None
        #: The seconds that calls left to NetworkX may have taken, and when the last of them began.
        self.seconds_spent = 0.0
        self.last_call: float | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled or copied graph carries no arrays, and loads where clew is not installed."""
        return type(None), ()

    def forget(self, weights_only: bool) -> None:
        """Drop what was converted. By priority, converting it again has to be earned again."""
        self.seconds_spent, self.last_call = 0.0, None
        if not weights_only:
            self.conversion = None
        elif self.conversion is not None:
            self.conversion.weighings = {}


def notes_on(network: Any) -> Notes | None:
    """A graph's notes; None for a view, or another graph that would not drop them on a change."""
    cache = getattr(network, "__networkx_cache__", None)
    if cache is None or hasattr(network, "_graph"):
        return None
    notes: Notes = cache.get("clew") or Notes()
    cache["clew"] = notes
    return notes
