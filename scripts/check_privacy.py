"""Fail if one of clew's packages uses what another keeps private.

A package offers the names that its `__init__.py` lists in `__all__`. All else in it is private:
its modules, and any attribute whose name begins with an underscore. `_core` and `_run` exist to be
shared, so they offer their modules themselves.
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src"
SHARED = ("_core", "_run")
#: The one exception, through which results draw themselves in a notebook.
NOTEBOOK_HOOK = ("_core", "clew.draw.notebook")
#: Of the standard library's named tuples and queues.
STANDARD_NAMES = ("_asdict", "_fields", "_replace", "_get", "_put")


def violations(source: Path = SOURCE) -> list[str]:
    """Describe each place where a package reaches into another."""
    trees = {file: ast.parse(file.read_bytes()) for file in sorted(source.glob("clew/*/**/*.py"))}
    package_of = {file: file.relative_to(source).parts[1] for file in trees}
    owners = defaultdict(set)
    for file, tree in trees.items():
        for name in _definitions(tree):
            owners[name].add(package_of[file])
    return [
        f"{file.relative_to(source)}:{line}: {name} is private to another package"
        for file, tree in trees.items()
        for line, name in _foreign_uses(tree, package_of[file], owners, source)
    ]


def _definitions(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
                yield name
            case ast.Attribute(_, name, ast.Store()):
                yield name


def _foreign_uses(
    tree: ast.AST, package: str, owners: dict[str, set[str]], source: Path
) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(str(module), aliases):
                for alias in aliases:
                    if not _may_import(package, module, alias.name, source):
                        yield node.lineno, f"{module}.{alias.name}"
            case ast.Import(aliases):
                for alias in aliases:
                    module, _, name = alias.name.rpartition(".")
                    if not _may_import(package, module, name, source):
                        yield node.lineno, alias.name
            case ast.Attribute(_, name) if _is_private(name):
                if owners[name] and package not in owners[name]:
                    yield node.lineno, f".{name}"


def _is_private(attribute: str) -> bool:
    """Protocols, such as `__len__` and Jupyter's `_repr_html_`, are public."""
    is_protocol = attribute.endswith("_") or attribute in STANDARD_NAMES
    return attribute.startswith("_") and not is_protocol


def _may_import(package: str, module: str, name: str, source: Path) -> bool:
    parts = module.split(".")
    if (package, module) == NOTEBOOK_HOOK:
        return True
    if parts[0] != "clew" or len(parts) == 1 or parts[1] == package:
        return True
    if parts[1] in SHARED:
        return not name.startswith("_")
    return name in _exports(source.joinpath(*parts, "__init__.py"))


@cache
def _exports(file: Path) -> list[str]:
    for node in ast.parse(file.read_bytes()).body if file.exists() else []:
        match node:
            case ast.Assign([ast.Name("__all__")], names):
                return list(ast.literal_eval(names))
    return []


if __name__ == "__main__":
    sys.exit("\n".join(violations()) or None)
