"""A cut list never loses its quantities without a word."""

import pytest

from clew import InputError, formats


@pytest.mark.parametrize("content", ["n\n500,2x\n30,3x", "amount\n500,2 pcs", "#\n500,3\n30,2"])
def test_a_column_that_may_count_is_refused(saved, content):
    with pytest.raises(InputError, match="--quantity-column"):
        formats.read_weights(saved(f"length,{content}"))


def test_numbered_rows_and_notes_count_nothing(saved):
    assert formats.read_weights(saved("#,length,note\n1,500,oak\n2,30,")).weights == [500, 30]
