"""Files to arrays and back. Every reader takes a path, `-` for standard input, or a `.gz`."""

from clew._core.lazy import lazy_exports

__all__: list[str] = []

__getattr__, __dir__ = lazy_exports(__name__, {})
