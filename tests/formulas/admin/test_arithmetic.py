from formulas.admin.arithmetic import signed


def test_what_a_document_adds_is_written_out():
    added = [signed(number) for number in (2, -0.5, 1 / 3, 1_234_567)]
    assert added == ["+2", "\N{MINUS SIGN}0.5", "+0.333333", "+1234567"]
