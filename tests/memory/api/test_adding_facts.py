from tests.support.api import Api


def test_a_posted_fact_joins_the_keys_other_values_once(api, ada):
    def add(client, value):
        fact = {"category": "constraint", "key": "allergy", "value": value}
        return client.post("/api/user/ada/facts", fact)

    own = Api(member=ada)
    staffs, owns = add(api, "peanuts"), add(own, "milk")
    assert (staffs.status_code, add(own, "Peanuts").json()) == (201, staffs.json())
    assert len(api.get("/api/user/ada/constraints").json()["results"]) == 2
    assert [own.delete(each["Location"]).status_code for each in (staffs, owns)] == [403, 204]
    assert api.post("/api/user/new/facts", {"key": "a"}).json()["errors"].keys() == {
        "category",
        "value",
    }
