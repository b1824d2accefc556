"""Whose code something is: Python's and clew's, a large library's, or the user's own."""

import hashlib
import sys
from enum import Enum
from functools import lru_cache
from importlib.machinery import EXTENSION_SUFFIXES
from itertools import islice
from pathlib import Path
from types import FunctionType, ModuleType

_CORE = frozenset({"clew", "numpy", "numba", "scipy"})
_MOST_OWN_FILES = 64
_IMMUTABLE_TYPE = 1 << 8


class Origin(Enum):
    #: The standard library, clew and what it stands on. Their code is known by its name.
    CORE = "core"
    #: A package with compiled parts, or a large installed one. It is known by its source files.
    LIBRARY = "library"
    #: All else. A small installed package may well be the user's, so it counts as such.
    OWN = "own"


def module_of(thing: FunctionType | type | ModuleType) -> str:
    """The name of the module that defines something, or "" if none does."""
    if isinstance(thing, ModuleType):
        return thing.__name__
    if isinstance(thing, FunctionType):  # a decorator gives its wrapper another's __module__
        return str(thing.__globals__.get("__name__", ""))
    is_there = getattr(sys.modules.get(thing.__module__), thing.__name__, None) is thing
    # A class from `exec` or `make_dataclass` claims to belong to the standard library.
    is_claim = origin(thing.__module__) is Origin.CORE and not thing.__flags__ & _IMMUTABLE_TYPE
    return "" if is_claim and not is_there else thing.__module__


def origin(module: str) -> Origin:
    """Classify a module by its name."""
    package = str(module).partition(".")[0]
    return _origin(package, _file(package))


def is_installed(module: str) -> bool:
    """Whether a module lies among installed packages, which may be on `PYTHONPATH` too."""
    file = Path(_file(module.partition(".")[0]) or _file(module))
    folder = file.parent.parent if file.stem == "__init__" else file.parent
    return bool(file.name) and _holds_distributions(folder)


def source_hash(module: str) -> bytes:
    """A hash of a module's file."""
    return _file_hash(_file(module))


def _file(module: str) -> str:
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return file if isinstance(file, str) else ""


@lru_cache(maxsize=1024)
def _origin(package: str, file: str) -> Origin:
    # The user may have a file with a name like `code.py` or `turtle.py`.
    is_standard = not file.endswith(".py") or Path(file).is_relative_to(Path(_file("enum")).parent)
    if package in _CORE or (package in sys.stdlib_module_names and is_standard):
        return Origin.CORE
    if Path(file).stem != "__init__":
        return Origin.LIBRARY if file.endswith(tuple(EXTENSION_SUFFIXES)) else Origin.OWN
    folder = Path(file).parent
    is_large = is_installed(package) and any(islice(folder.rglob("*.py"), _MOST_OWN_FILES, None))
    is_library = is_large or any(folder.rglob(f"*{EXTENSION_SUFFIXES[-1]}"))
    return Origin.LIBRARY if is_library else Origin.OWN


@lru_cache(maxsize=256)
def _holds_distributions(folder: Path) -> bool:
    """One `egg-info` alone marks a project under development."""
    return any(folder.glob("*.dist-info")) or any(islice(folder.glob("*.egg-info"), 1, None))


@lru_cache(maxsize=1024)
def _file_hash(file: str) -> bytes:
    try:
        return hashlib.sha256(Path(file).read_bytes()).digest()
    except OSError:
        return b""
