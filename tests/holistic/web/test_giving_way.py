from concurrent.futures import ThreadPoolExecutor

from holistic.web.giving_way import giving_way, serving_a_request


def test_a_computation_pauses_only_while_another_request_is_served(monkeypatch):
    pauses = []
    monkeypatch.setattr("time.sleep", pauses.append)
    with serving_a_request():
        assert (list(giving_way("abc")), pauses) == (["a", "b", "c"], [])
        with ThreadPoolExecutor(1) as other:
            assert other.submit(list, giving_way("abc")).result() == ["a", "b", "c"]
    assert len(pauses) == 3
