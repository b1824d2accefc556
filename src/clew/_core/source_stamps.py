"""Hashes of clew's source, which tell whether cached machine code was built from it."""

import hashlib
import os
import re
from functools import cache

_SOURCE_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
#: In a zip file or a frozen program, nothing would tell one release's code from another's.
HAS_SOURCE = os.path.isfile(os.path.join(_SOURCE_ROOT, "clew", "__init__.py"))

_NAMES = r"(\([^)]*\)|.*)"
_IMPORT = re.compile(rf"\n(?:from|import) (clew[\w.]*)(?: import {_NAMES})?")
_LAZY_EXPORT = re.compile(rf"\n    from (clew\.[\w.]+) import {_NAMES}")
_LAZY_MODULE = re.compile(r'lazy_module\("(clew[\w.]*)"')


@cache
def source_stamp(module: str) -> str:
    """Hash the source of one of clew's modules and of all that it imports at its top level."""
    digests: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in digests:
            digests[name], imports = _read_module(name)
            waiting += imports
    return hashlib.sha256(b"".join(digests[name] for name in sorted(digests))).hexdigest()


@cache
def _read_module(module: str) -> tuple[bytes, list[str]]:
    """Return a module's hash and the names that it imports which might be modules."""
    source = _source(module)
    imports = _LAZY_MODULE.findall(source)
    for parent, names in _IMPORT.findall(f"\n{source}"):
        imports.append(parent)
        if _is_package(parent):
            homes = _lazy_homes(parent)
            imports += [homes.get(name, f"{parent}.{name}") for name in re.findall(r"\w+", names)]
    return hashlib.sha256(source.encode()).digest(), imports


@cache
def _lazy_homes(package: str) -> dict[str, str]:
    """The module that each of a package's lazily loaded names comes from."""
    exports = _LAZY_EXPORT.findall(_source(package))
    return {name: home for home, names in exports for name in re.findall(r"\w+", names)}


def _source(module: str) -> str:
    file = _stem(f"{module}.__init__" if _is_package(module) else module) + ".py"
    try:
        with open(file, encoding="utf-8") as source:
            return source.read()
    except OSError:
        return ""


@cache
def _is_package(module: str) -> bool:
    return os.path.isdir(_stem(module))


def _stem(module: str) -> str:
    return os.path.join(_SOURCE_ROOT, *module.split("."))
