"""The one hook through which results draw themselves in a notebook."""

from typing import Any, TypeAlias

#: The name of a drawing in `clew.draw.notebook`, followed by what it is drawn from.
Subject: TypeAlias = tuple[Any, ...]


class Pictured:
    """A result that a notebook shows as a picture. Nothing is loaded or drawn until it asks."""

    __slots__ = ()

    def _subject(self) -> Subject:
        raise NotImplementedError

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, Any]:
        from clew.draw.notebook import bundle

        return bundle(self, *self._subject())
