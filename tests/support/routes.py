import re
from uuid import uuid4

from django.urls import get_resolver

from holistic.api.base import ApiView

SAMPLES = {"uuid": uuid4(), "int": 1, "str": "ada", "slug": "a", "date": "2027-03-01"}


def routes():
    """The method, the pattern and the view of each route of the API."""
    for included in get_resolver().url_patterns:
        for route in included.url_patterns if str(included.pattern) == "api/" else []:
            view = getattr(route.callback, "cls", object)
            pattern = re.sub(r"\(\?P<(\w+)>.*?\)", r"<str:\1>", str(route.pattern)).strip("^$")
            for method in ("get", "post", "put", "patch", "delete"):
                if issubclass(view, ApiView) and hasattr(view, method):
                    yield method, f"/api/{pattern}", view


def address(pattern, **given):
    values = SAMPLES | given
    return re.sub(r"<(\w+):(\w+)>", lambda part: str(values.get(part[2], values[part[1]])), pattern)
