"""Large tables take a quick kernel, which must read as the general way does, or stand aside."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from clew import InputError
from clew.formats import arrays
from clew.formats.lines import Lines
from clew.formats.plain_tables import plain_table

CELLS = st.integers(0, 10**20).map(str) | st.sampled_from(["7", "007", "", "-1", "1.5", " 2", "٣"])


def outcome(text, threshold):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrays, "_WORTH_A_KERNEL", threshold)
        try:
            table = arrays.parse_table(Lines.of(text, "table"), ".txt")
        except InputError as error:
            return str(error)
    return table.dtype, table.tolist()


@given(st.lists(st.lists(CELLS, min_size=2, max_size=3), min_size=1), st.sampled_from(",; \t"))
@example([["5", "6"], ["7", "8", "9"], ["1"]], ",")
@example([["5", "9" * 19], ["7", "8"]], " ")
def test_both_ways_agree(rows, separator):
    text = "\n".join(map(separator.join, rows))
    assert outcome(text, 0) == outcome(text, 10**9)


def test_a_plain_table_is_taken():
    assert plain_table(["1;20", "9" * 18 + ";0"], ";").tolist() == [[1, 20], [10**18 - 1, 0]]
