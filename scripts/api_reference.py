"""Write docs/api.md from the docstrings. Run `python scripts/api_reference.py` after changing one.

Signatures and docstrings are read from the source, since what introspection gives for them
changes between versions of Python and NumPy.
"""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import Any

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
PACKAGES = ("grid", "graph", "search", "backtrack", "solvers", "formats", "draw", "judge", "stress")
_INTRODUCTION = """\
# API reference

Every public name, with its docstring. In an example, the names of its own package need no prefix.
`python scripts/api_reference.py` writes this page.
"""
_BUILT_BY_USERS = ("grid.Map", "search.AnyOf", "permutation.Puzzle")
_WIDTH = 100
_SECTION = re.compile(r"(Args|Attributes|Raises):\n")


class Undocumented(Exception):
    """A public name has no docstring."""


def reference() -> str:
    """The whole page."""
    modules = [import_module("clew"), *(each for name in PACKAGES for each in _modules(name))]
    links = (f"[{each.__name__}](#{each.__name__.replace('.', '')})" for each in modules)
    blocks = [block for module in modules for block in _module(module)]
    return "\n\n".join([_INTRODUCTION.rstrip(), " ·\n".join(links), *blocks]) + "\n"


def _modules(package: str) -> Iterator[ModuleType]:
    module = import_module(f"clew.{package}")
    yield module
    yield from (value for _, value in _exports(module) if inspect.ismodule(value))


def _exports(module: ModuleType) -> list[tuple[str, Any]]:
    return [(name, getattr(module, name)) for name in module.__all__]


def _module(module: ModuleType) -> Iterator[str]:
    tree = ast.parse(inspect.getsource(module))
    yield f"## {module.__name__}"
    yield from _prose(module.__name__, ast.get_docstring(tree))
    constants = _described_names(tree)
    for name, value in _exports(module):
        title = f"{module.__name__.rpartition('.')[2]}.{name}"
        if not callable(value) and not inspect.ismodule(value):
            yield f"### {title}"
            yield from _prose(title, constants.get(name))
        elif inspect.isclass(value):
            yield from _class(title, value)
        elif callable(value):
            yield from _function("###", title, _definition(value))


def _definition(value: Any) -> Any:
    tree = ast.parse(inspect.getsource(import_module(value.__module__)))
    return [node for node in tree.body if getattr(node, "name", "") == value.__name__][-1]


def _class(title: str, value: type) -> Iterator[str]:
    node = _definition(value)
    inherited = [base for base in value.__mro__[:0:-1] if base.__module__.startswith("clew.")]
    methods = {
        method.name: method
        for each in (*map(_definition, inherited), node)
        for method in each.body
        if isinstance(method, ast.FunctionDef)
    }
    yield f"### {title}"
    if title in _BUILT_BY_USERS:
        yield _signature(value.__name__, methods["__init__"]).replace(" -> None", "")
    if issubclass(value, BaseException):
        yield f"A kind of `{value.__bases__[0].__name__}`."
    docstring = ast.get_docstring(node)
    yield from _prose(title, docstring)
    fields = {name: text for name, text in _described_names(node).items() if name[0] != "_"}
    if fields and "Attributes:" not in (docstring or ""):
        items = (f"- `{name}`: {text}" if text else f"- `{name}`" for name, text in fields.items())
        yield from ("**Attributes**", "\n".join(items))
    for name, method in methods.items():
        if not name.startswith("_"):
            yield from _function("####", f"{value.__name__}.{name}", method)


def _described_names(scope: ast.Module | ast.ClassDef) -> dict[str, str | None]:
    """The names that a module or a class assigns to, and the string that follows each."""
    described: dict[str, str | None] = {}
    for statement, after in pairwise([*scope.body, None]):
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                described[name] = None
                match after:
                    case ast.Expr(value=ast.Constant(value=str(text))):
                        described[name] = " ".join(text.split())
    return described


def _function(level: str, title: str, node: ast.FunctionDef) -> Iterator[str]:
    yield f"{level} {title}"
    if not any("property" in ast.unparse(decorator) for decorator in node.decorator_list):
        yield _signature(node.name, node)
    yield from _prose(title, ast.get_docstring(node))


def _signature(name: str, node: ast.FunctionDef) -> str:
    text = re.sub(r"^(self|cls)\b(, )?|\b_\w+\.", "", ast.unparse(node.args))
    text = f"{name}({text}) -> {ast.unparse(node.returns or ast.Constant(None))}"
    text = re.sub(r"'(\w+)'$", r"\1", text).replace("=", " = ").replace("'", '"')
    # Lines break only between parameters.
    whole = re.sub(r"(?<!,) ", "\0", text)
    lines = textwrap.wrap(whole, _WIDTH, subsequent_indent="    ", break_long_words=False)
    return "\n".join(["```python", *lines, "```"]).replace("\0", " ")


def _prose(title: str, docstring: str | None) -> Iterator[str]:
    if not docstring:
        raise Undocumented(f"{title} has no docstring")
    for paragraph in docstring.split("\n\n"):
        if paragraph.startswith(">>>"):
            yield f"```pycon\n{paragraph}\n```"
        elif section := _SECTION.match(paragraph):
            items = textwrap.dedent(paragraph[section.end() :])
            yield f"**{section[1]}**"
            yield re.sub(r"^(\S[^:\n]*):", r"- `\1`:", items, flags=re.MULTILINE)
        else:
            yield paragraph


if __name__ == "__main__":
    PAGE.write_bytes(reference().encode())
