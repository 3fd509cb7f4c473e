from formulas.language import load


def test_a_step_that_is_one_constant_or_one_name_has_a_cost():
    seed = {
        "task_name": "Notes",
        "filter": {"keywords": []},
        "extract": {"fields": [{"name": "TIRED", "type": "bool"}]},
        "compute": [
            {"name": "NOTES", "op": "sum", "expr": "1"},
            {"name": "SCORE", "op": "expr", "expr": "NOTES"},
        ],
        "output": ["SCORE"],
    }
    assert load(seed).cost(subjects=2, rows=10) == 12
