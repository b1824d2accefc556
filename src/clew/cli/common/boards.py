"""Puzzle boards drawn for a terminal."""

import sys
from collections.abc import Sequence

_ASCII = str.maketrans("─│┌┬┐├┼┤└┴┘·", "-|+++++++++.")


def framed(rows: Sequence[Sequence[str]], box: int | None = None) -> str:
    """Draw rows of cells in a frame, with a rule after every `box` rows and columns."""
    width = max(len(cell) for row in rows for cell in row)
    across, down = box or len(rows[0]), box or len(rows)
    starts = range(0, len(rows[0]), across)

    def rule(left: str, middle: str, right: str) -> str:
        return left + middle.join("─" * (across * (width + 1) + 1) for _ in starts) + right

    lines = [rule("┌", "┬", "┐")]
    for index, row in enumerate(rows):
        if index and index % down == 0:
            lines.append(rule("├", "┼", "┤"))
        cells = [cell.rjust(width) for cell in row]
        parts = (" ".join(cells[start : start + across]) for start in starts)
        lines.append(f"│ {' │ '.join(parts)} │")
    picture = "\n".join([*lines, rule("└", "┴", "┘")])
    return picture if sys.stdout.encoding.lower().startswith("utf") else picture.translate(_ASCII)
