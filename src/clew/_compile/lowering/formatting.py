"""Formatted strings: f-strings, `%` and `str.format`.

Most only name moves, and are dropped. So at first none is built: each is a `Label`, which can only
be passed on. If the translation then fails, it is tried again with `builds_text`. A label must not
hide an exception, so its template is tried on samples of its values' types.
"""

import re
from collections.abc import Callable, Sequence
from string import Formatter
from typing import Any

from clew._compile.frontend.context import Context
from clew._compile.lowering import objects
from clew._compile.lowering.library import emits
from clew._compile.prelude import printing
from clew._compile.status import Unsupported
from clew._compile.types import classes
from clew._compile.types.values import (
    NONE,
    Call,
    Label,
    Outcome,
    Static,
    Struct,
    Tup,
    Value,
    integer,
    named,
)

_SAMPLES = {
    int: 1,
    bool: True,
    float: float("inf"),
    complex: 1j,
    str: "ab",
    Label: "ab",
    type(None): None,
}
_DEPENDS_ON_VALUE = re.compile(r"%[^a-zA-Z%]*[c*]|\{[^}]*(c\}|[\[{])")
_SPECIFICATION = re.compile(r"(?:(.)?([<>]))?(0)?(\d*)([bdosx]?)")
_PERCENT = re.compile(r"%(?:(%)|(-?)(0?\d*)([dirs]))")
_BASES = {"b": 2, "o": 8, "d": 10, "x": 16}
_FIX = "join the pieces with `+` and `str`, or use a tuple"
_AS_IS, _STR, _REPR = range(3)

Piece = str | tuple[Value, int, str]  # literal text, or a value, a conversion and a specification


def _sample(value: Value) -> Any:
    if isinstance(value, Tup) and value.family is tuple:
        return tuple(map(_sample, value.items))
    if value.family in (tuple, list, set, frozenset):
        return value.family()
    if value.family not in _SAMPLES:
        raise Unsupported(f"it formats {named(value)}", _FIX)
    return _SAMPLES[value.family]


def _label(
    code: Context, template: str | None, fill: Callable[..., str], values: Sequence[Value]
) -> Value:
    code.inferred.has_labels = True
    if template is None or _DEPENDS_ON_VALUE.search(template):
        raise Unsupported("it formats by a template that is computed, or that nests fields", _FIX)
    try:
        fill(template, *map(_sample, values))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise Unsupported(f"the template {template!r} may not suit its values", _FIX) from None
    return Struct((), Label)


def _built(code: Context, pieces: Sequence[Piece]) -> Outcome | None:
    """The call that builds a string, if strings are built and all its pieces can be."""
    if not code.inferred.builds_text:
        return None
    fields = [(code.literal(p), _AS_IS, "") if isinstance(p, str) else p for p in pieces if p != ""]
    arguments = [_field(code, *field) for field in fields]
    return Call(printing.formatted, [Tup(filter(None, arguments))]) if all(arguments) else None


def _field(code: Context, value: Value, conversion: int, specification: str) -> Value | None:
    """The arguments of `printing.field`."""
    found = _SPECIFICATION.fullmatch(specification)
    if not found or value.family in (float, complex, Label) or conversion > _REPR:
        return None
    fill, align, zero, width, kind = found.groups()
    is_number = value.family is int and conversion == _AS_IS
    is_text = value.family is str or conversion != _AS_IS
    if not is_text and not is_number:
        is_plain_enum = classes.is_enum(value.family) and not classes.base_of(value.family)
        if specification or (not is_plain_enum and objects.special(code, value, "__format__")):
            return None
    if (kind not in ("", *(_BASES if is_number else "s"))) or (zero and (align or is_text)):
        return None
    padding = (
        code.literal(fill or zero or " "),
        code.literal("=" if zero else align or "<>"[is_number]),
    )
    writer = Static(repr if conversion == _REPR else str)
    return Tup([value, writer, integer(_BASES.get(kind, 10)), integer(int(width or 0)), *padding])


def format_value(code: Context, value: Value, specification: Value, conversion: int) -> Outcome:
    text = "" if specification.family is type(None) else code.text_of(specification)
    built = None if text is None else _built(code, [(value, conversion, text)])
    template = None if text is None else f"{{{'!s' * bool(conversion)}:{text}}}"
    return built or _label(code, template, str.format, [value])


def build_string(code: Context, *pieces: Value) -> Outcome:
    return _built(code, [(each, _AS_IS, "") for each in pieces]) or _label(
        code, "", str.format, pieces
    )


def percent(code: Context, template: Value, values: Value) -> Outcome:
    is_counted = isinstance(values, Tup) or not issubclass(values.family, tuple)
    text = code.text_of(template) if is_counted else None
    pieces = text and _percent_pieces(
        text, list(values.items) if isinstance(values, Tup) else [values]
    )
    return (pieces and _built(code, pieces)) or _label(code, text, str.__mod__, [values])


def _percent_pieces(template: str, values: list[Value]) -> list[Piece] | None:
    parts = _PERCENT.split(template)
    pieces: list[Piece] = []
    for at in range(0, len(parts) - 1, 5):
        text, sign, left, width, kind = parts[at : at + 5]
        if "%" in text or not (sign or (values and (kind in "rs" or values[0].family is int))):
            return None
        align = "<" if left else "" if sign or width.startswith("0") else ">"
        conversion = {"s": _STR, "r": _REPR}.get(kind, _AS_IS)
        pieces += [text, sign or (values.pop(0), conversion, align + width)]
    return None if values or "%" in parts[-1] else [*pieces, parts[-1]]


@emits(str.format)
def _format(code: Context, template: Value, *values: Value) -> Outcome:
    text = code.text_of(template)
    pieces = text and _format_pieces(text, values)
    return (pieces and _built(code, pieces)) or _label(code, text, str.format, values)


def _format_pieces(template: str, values: Sequence[Value]) -> list[Piece] | None:
    pieces: list[Piece] = []
    automatic = iter(range(len(values)))
    try:
        for text, name, specification, conversion in Formatter().parse(template):
            pieces.append(text)
            if name is not None:
                value = values[int(name) if name else next(automatic)]
                pieces.append((value, " sra".index(conversion or " "), specification or ""))
    except (LookupError, ValueError, StopIteration):
        return None
    names = {bool(name) for _, name, _, _ in Formatter().parse(template) if name is not None}
    return pieces if len(names) < 2 else None


@emits(format)
def _format_one(code: Context, value: Value, specification: Value = NONE) -> Outcome:
    return format_value(code, value, specification, _AS_IS)


@emits(bin)
def _binary_digits(code: Context, number: Value) -> Value | None:
    if code.inferred.builds_text:
        return None
    code.inferred.has_labels = True
    return Struct([number], printing.BinaryDigits)
