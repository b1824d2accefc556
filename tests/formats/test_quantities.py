"""A cut list never loses its quantities without a word."""

import pytest

from clew import InputError, formats


@pytest.mark.parametrize("content", ["n\n500,2x\n30,3x", "amount\n500,2 pcs", "#\n500,3\n30,2"])
def test_a_column_that_may_count_is_refused(saved, content):
    with pytest.raises(InputError, match="--quantity-column"):
        formats.read_weights(saved(f"length,{content}"))


def test_numbered_rows_and_notes_count_nothing(saved):
    assert formats.read_weights(saved("#,length,note\n1,500,oak\n2,30,")).weights == [500, 30]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,length\na,5\nb,6\n,11\n", "line 4: this may be a total"),
        ("name,length\na,5\nSubtotal,5\nb,2\n", "line 3: this may be a total"),
        ("4 a\n8 b\n12 total\n", "line 3: this may be a total"),
        ("a,1\nb,2\nc,3\nd,4\ne,5\nSumme,15\n", "line 6: this may be a total"),
        ("12 1/2\n30 3/4\n", "line 1: '1/2' may be part of the weight"),
        ("name,length,unit\na,5,m\nb,600,mm\n", "line 3: the rows have different units"),
        ("Length,Qty,Enabled\n5,2,true\n6,1,false\n", "line 3: this row is not enabled"),
        ("name,total weight,qty\na,10,2\n", "all a row's items; give --column"),
        ("length qty\n1 700 4\n2 1100 2\n3 900 1\n", "give --column"),
    ],
)
def test_a_row_or_column_that_could_change_the_answer_is_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        formats.read_weights(saved(content))


def test_an_item_may_weigh_as_much_as_a_few_others(saved):
    content = "name,length,unit\nTotal Recall,5,m\nb,6,m\nc,11,M\n"
    assert formats.read_weights(saved(content)).weights == [5, 6, 11]
