"""Fill the manual's tables of figures from measured rows.

In the manual, a table of figures follows a line such as `<!-- figures: labelling -->`. Its template
follows the same line in one of `benchmarks/templates/*.md`, and names rows in braces:

    <!-- figures: labelling -->
    | Input | clew | Peer | Peak memory |
    | --- | --- | --- | --- |
    | noise | {regions/label/noise-4} | {regions/label/noise-4:peer} | {regions/memory/noise:peak} |

    {ROW}                       clew's time and the ratio: "9.2 ms, 7.8×"
    {ROW:time}  {ROW:ratio}     either alone; the ratio is against the fastest peer
    {ROW:peer}                  that peer's name and time; alone, `peer-name` and `peer-time`
    {ROW:ratio SciPy}           against one peer; `peer-time SciPy` too
    {ROW:threads}               "2 : 1"
    {ROW:LABEL}                 the time of `bench.setup(LABEL)`, or an entry of `Race.figures`
    {judge/largest/*:ratio}     the range of a time or ratio over matching rows: "1.20× to 35×"
    {ROW + ROW:ratio}           the same over several names or patterns
    {avx2/ROW:ratio}            the same row with clew limited to AVX2

`python -m benchmarks.tables` rewrites each table whose rows are all in the saved results.
"""

import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from benchmarks import figures
from benchmarks.figures import Figures
from benchmarks.harness import AVX2, all_rows
from clew._core.files import write_whole

ROOT = Path(__file__).parent.parent
RESULTS = ROOT / ".benchmarks.json"
TABLE = re.compile(r"^<!-- figures: (?P<name>.+) -->\n(?P<table>(?:\|.*\n)*)", re.MULTILINE)
FIELD = re.compile(r"\{(?P<rows>[^{}:]+):?(?P<figure>[^{}]*)\}")


def pages() -> list[Path]:
    return [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def templates() -> dict[str, str]:
    files = sorted(ROOT.glob("benchmarks/templates/*.md"))
    return dict(pair for file in files for pair in TABLE.findall(file.read_text(encoding="utf-8")))


def row_names() -> list[str]:
    return [prefix + row.name for row in all_rows() for prefix in ("", AVX2)]


def matching(patterns: str, names: Collection[str]) -> list[str]:
    """The names that match a pattern, or any of several that are joined by ` + `."""
    return [name for each in patterns.split(" + ") for name in names if fnmatchcase(name, each)]


def rows_in(template: str, names: Collection[str]) -> set[str]:
    return {row for field in FIELD.finditer(template) for row in matching(field["rows"], names)}


def filled(template: str, measured: Mapping[str, Figures]) -> str:
    def cell(field: re.Match[str]) -> str:
        rows, figure = [measured[row] for row in matching(field["rows"], measured)], field["figure"]
        if len(rows) == 1:
            return rows[0].text(figure)
        numbers = [row.number(figure) for row in rows]
        return " to ".join(figures.printed(figure, end(numbers)) for end in (min, max))

    return FIELD.sub(cell, template)


def main() -> None:
    names, known = row_names(), templates()
    measured = {row: found for row, found in figures.load(RESULTS).items() if row in names}

    def rewritten(table: re.Match[str]) -> str:
        template = known[table["name"]]
        missing = sorted(rows_in(template, names) - measured.keys())
        if missing:
            print(f"{table['name']} stays as it is: no result for {missing[0]}")
            return table[0]
        return table[0].removesuffix(table["table"]) + filled(template, measured)

    for page in pages():
        before = page.read_text(encoding="utf-8")
        after = TABLE.sub(rewritten, before)
        if after != before:
            with write_whole(page) as file:
                file.write(after.encode())


if __name__ == "__main__":
    main()
