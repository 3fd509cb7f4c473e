"""The view that every route extends. It applies the API's conventions."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cached_property, partial
from typing import Any, TypeVar, cast

from django.core.files import File
from django.db import transaction
from django.http import HttpResponseBase, HttpResponseNotModified, QueryDict
from pydantic import BaseModel
from rest_framework.generics import GenericAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from holistic.accounts.actors import Actor
from holistic.accounts.members import ensure_member, find_member, lock_member, lock_member_if_known
from holistic.accounts.models import ApiKey, Member
from holistic.api import idempotency
from holistic.api.etags import is_cached
from holistic.api.job_responses import JobResponse, as_preferred
from holistic.api.parsers import MAX_JSON_VALUES, refuse_unstorable
from holistic.database.restarts import restartable
from holistic.errors import Invalid, as_invalid
from holistic.jobs.uploads import StoredFile, stored
from holistic.web.body_limits import MB, admit, file_too_large

Body = TypeVar("Body", bound=BaseModel)


class FirstRenderer(DefaultContentNegotiation):
    """A route has one format, so `Accept` and `?format=` are left to the view."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class ApiView(GenericAPIView[Any]):
    """A write is one transaction, undone by any refusal. A POST honours `Idempotency-Key`."""

    staff_only = False
    """Refuse keys that are bound to a member."""
    writes = True
    """False for a POST that only computes: it takes no lock, and read-only keys may call it."""
    max_body_bytes = 2 * MB
    """Larger bodies are refused unread."""
    max_file_bytes = 0
    """For a route that takes a file."""
    max_json_values = MAX_JSON_VALUES
    """Parsed, a value can take thirty times the room that it does in the body."""
    ordering: Sequence[str] = ("-pk",)
    content_negotiation_class = FirstRenderer
    metadata_class = None
    _file: StoredFile | None = None
    _is_locked = False

    @property
    def api_key(self) -> ApiKey:
        return cast(ApiKey, self.request.auth)

    @property
    def actor(self) -> Actor:
        return self.api_key.actor

    @cached_property
    def member(self) -> Member:
        """The route's member. A POST, PUT or PATCH creates one who is new."""
        creates = self._is_locked and self.request.method != "DELETE"
        look_up = ensure_member if creates else find_member
        return look_up(actor=self.actor, user_id=self.kwargs["user_id"])

    def parse(self, kind: type[Body]) -> Body:
        """The body, or a form's fields, as a pydantic type."""
        data = self.request.data
        fields = self.request.POST.dict() if isinstance(data, QueryDict) else data
        with as_invalid():
            return kind.model_validate(fields)

    def parse_query(self, kind: type[Body]) -> Body:
        with as_invalid():
            return kind.model_validate(self.request.query_params.dict())

    def validated(self, serializer: type[BaseSerializer[Any]], **options: Any) -> dict[str, Any]:
        """The body, as a DRF serializer reads it."""
        bound = serializer(data=self.request.data, **options)
        bound.is_valid(raise_exception=True)
        return dict(bound.validated_data)

    def upload(self) -> StoredFile:
        if self._file is None or not self._file.size:
            raise Invalid({"file": "Send a file that is not empty, as multipart form data."})
        return self._file

    def prepare(self) -> "File[Any] | None":
        """A write's slow reading and checking, done before its transaction. It stores nothing.

        It returns the file that `upload()` will give the handler.
        """
        file: File[Any] | None = self.request.FILES.get("file")
        if file is not None and file.size > self.max_file_bytes:
            raise file_too_large(self.max_file_bytes)
        return file

    def page(self, rows: Any) -> Response:
        """One page of a queryset, filtered, in `ordering`, through `serializer_class`."""
        page = self.paginate_queryset(self.filter_queryset(rows))
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        refuse_unstorable({**dict(request.query_params.lists()), **kwargs})
        if "user_id" in kwargs and request.auth and self.actor.member_id is not None:
            find_member(actor=self.actor, user_id=kwargs["user_id"])
        # DRF looks the handler up right after this hook, and a view serves one request.
        name = str(request.method).lower()
        if name in self.http_method_names and hasattr(self, name):
            setattr(self, name, partial(self._handle, getattr(self, name)))

    def _handle(
        self, handler: Callable[..., Response], request: Request, **kwargs: Any
    ) -> HttpResponseBase:
        limits = {"max_body_bytes": self.max_body_bytes, "max_file_bytes": self.max_file_bytes}
        if request.method not in SAFE_METHODS and (go_on := admit(request, **limits)):
            return go_on
        act = partial(handler, request, **kwargs)
        response = act() if request.method in SAFE_METHODS else self._write(request, act)
        if isinstance(response, JobResponse):
            return as_preferred(request, response)
        tag = response.get("ETag")
        if request.method in SAFE_METHODS and tag and is_cached(request, tag):
            return HttpResponseNotModified(headers={"ETag": tag})
        return response

    def _write(self, request: Request, act: Callable[[], Response]) -> Response:
        # On SQLite the transaction holds the one write lock, so all that is slow comes before it.
        if isinstance(request.data, QueryDict):
            refuse_unstorable(dict(request.POST.lists()))
        file = self.prepare()
        is_repeatable = request.method == "POST" and request.headers.get(idempotency.HEADER)
        if not self.writes:
            answer = act()
            if not is_repeatable:
                return answer
            act = lambda: answer  # noqa: E731
        if is_repeatable:
            act = partial(
                idempotency.once, request, self.api_key, idempotency.fingerprint(request), act
            )
        with nullcontext() if file is None else stored(file) as self._file:
            return self._in_transaction(act)

    @restartable
    def _in_transaction(self, act: Callable[[], Response]) -> Response:
        with transaction.atomic():
            self._lock_member()
            return act()

    def _lock_member(self) -> None:
        """As `member_transaction` does, so that an erasure comes wholly before or after."""
        if self.api_key.member_id is not None:
            lock_member(Member(pk=self.api_key.member_id))
        elif "user_id" in self.kwargs:
            lock_member_if_known(self.kwargs["user_id"])
        self.__dict__.pop("member", None)
        self._is_locked = True
