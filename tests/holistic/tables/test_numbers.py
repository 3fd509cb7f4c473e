import pytest

from holistic.tables.numbers import NumberColumn, plain_number
from holistic.tables.rows import Number


@pytest.mark.parametrize(
    ("cells", "plain"),
    [
        (["6,5", "7,125", "8"], ["6.5", "7.125", "8"]),
        (["1,250", "3.5"], ["1250", "3.5"]),
        (["1.250", "1.234,5", "-0,125"], ["1250", "1234.5", "-0.125"]),
        (["1\u202f234,5", "12\u2019000"], ["1234.5", "12000"]),
        (["12.000", "950"], ["12000", "950"]),
        (["1,204", "1,000,000"], ["1204", "1000000"]),
        ([Number("1.125"), "6,5"], ["1.125", "6.5"]),
        (["007", "6,5", "1,2,3", "\uff16.\uff15 h"], ["007", "6.5", None, None]),
    ],
)
def test_the_column_settles_its_marks(cells, plain):
    column = NumberColumn()
    for cell in cells:
        column.see(cell)
    assert column.mark
    assert [plain_number(cell, column.mark) for cell in cells] == plain
