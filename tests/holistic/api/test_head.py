from django.http import HttpResponse

from holistic.api.head import without_body


def test_head_has_the_length_of_get_and_no_body(rf):
    respond = without_body(lambda request: HttpResponse("ready"))
    head = respond(rf.head("/healthz"))
    assert (head.content, head["Content-Length"]) == (b"", "5")
    assert respond(rf.get("/healthz")).content == b"ready"
