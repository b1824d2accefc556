"""Small whole numbers that were saved as floats."""

import re

_FLOAT = re.compile(r"\d{1,3}(\.\d+|(\.\d+)?[eE]\+?0?\d)")


def without_point(word: str) -> str:
    """Undo what pandas and `numpy.savetxt` do to a whole number. Leave other words alone.

    >>> without_point("5.0"), without_point("1.200000e+01"), without_point("5.5")
    ('5', '12', '5.5')
    """
    if _FLOAT.fullmatch(word) and (number := float(word)).is_integer():
        return str(int(number))
    return word
