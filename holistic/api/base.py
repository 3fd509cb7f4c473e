"""The view that every route extends. It applies the API's conventions."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cached_property, partial
from math import ceil
from typing import Any, TypeVar, cast

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponseBase, QueryDict
from pydantic import BaseModel
from rest_framework.exceptions import Throttled
from rest_framework.generics import GenericAPIView
from rest_framework.mixins import ListModelMixin
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.accounts.actors import Actor, OwnedQuerySet
from holistic.accounts.members import ensure_member, find_member, lock_member, lock_member_if_known
from holistic.accounts.models import ApiKey, Member
from holistic.accounts.new_members import kept_only_with_data
from holistic.accounts.practice_members import practice_members
from holistic.api import idempotency
from holistic.api.etags import unless_cached
from holistic.api.job_responses import JobResponse, as_preferred
from holistic.api.job_streams import as_stream
from holistic.api.parsers import MAX_JSON_VALUES, refuse_unstorable
from holistic.api.safety_field import add_safety
from holistic.api.unknown_input import SEND_A_FILE, refuse_unknown_input, without_read_only
from holistic.database.restarts import restartable
from holistic.errors import Invalid, NotFound, Problem, as_invalid
from holistic.jobs.uploads import StoredFile, stored
from holistic.safety.arguments import meet, screen_values
from holistic.safety.replies import Safety
from holistic.web.body_limits import MB, admit, file_too_large
from holistic.web.exchange import exchange_of

MOST_BYTES_OVER_LIMIT = 256 * 1024
ME = "me"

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
    waits = False
    """True if it is only sometimes a job. It then waits for the job unless `Prefer` says not to."""
    stores_member = False
    """True if the member's own row is what is written, so a new one is kept with no other data."""
    max_body_bytes = 2 * MB
    """Larger bodies are refused unread."""
    max_file_bytes = 0
    """A route that takes a file sets this."""
    max_json_values = MAX_JSON_VALUES
    """A parsed value can take thirty times the room that it does in the body."""

    members_words: Sequence[str] = ()
    """Fields that are screened for a crisis under any key. Under a member's key, all are."""
    words_are = "in something that they entered"
    """Where an alert says that they were found."""
    screens_itself = False
    """True if `prepare` does the screening, and then calls `refuse_if_over_limit`."""

    content_negotiation_class = FirstRenderer
    metadata_class = None
    _file: StoredFile | None = None
    _is_locked = False
    _is_new = False
    _is_input_checked = False
    over_limit: Problem | None = None
    """Set if the rate limit refuses the request, which was let in only to be screened."""
    safety: Safety | None = None
    """Once set, it is added to the answer, even to a refusal."""

    # The steps of a request, in their order.

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """Check the key, the rate and the address, and put `_handle` around the handler."""
        super().initial(request, *args, **kwargs)
        refuse_unstorable({**dict(request.query_params.lists()), **kwargs})
        if request.auth and self.api_key.member:
            self._keep_to(self.api_key.member.user_id)
        # DRF looks the handler up right after this hook, and a view serves one request.
        name = str(request.method).lower()
        if name != "options" and name in self.http_method_names and hasattr(self, name):
            setattr(self, name, partial(self._handle, getattr(self, name)))

    def _keep_to(self, own_id: str) -> None:
        """`me` is the key's member. Anyone else is 404, whatever the body holds."""
        if "user_id" in self.kwargs:
            if self.kwargs["user_id"] not in {ME, own_id}:
                raise NotFound("There is no such member.")
            # DRF calls the handler with this same dictionary.
            self.kwargs["user_id"] = own_id
        if self.request.query_params.get("user_id") == ME:
            query = self.request.query_params.copy()
            query["user_id"] = own_id
            self.request._request.GET = query  # type: ignore[assignment]

    def check_throttles(self, request: Request) -> None:
        """A member's words are screened before the rate limit refuses them."""
        exchange = exchange_of(request)
        try:
            super().check_throttles(request)
        except Throttled as throttled:
            has_words = self.screens_itself or self.members_words or self.api_key.member_id
            is_small = exchange.body_bytes <= MOST_BYTES_OVER_LIMIT
            is_sent = request.method in {"POST", "PUT", "PATCH"}
            if not (has_words and is_sent and is_small):
                raise
            exchange.retry_after = ceil(getattr(throttled, "wait", None) or 1)
        if exchange.retry_after is not None:
            detail = f"The key is past its rate limit. Try again in {exchange.retry_after} seconds."
            self.over_limit = Problem(detail, code="throttled", status=429)
            self.over_limit.wait = exchange.retry_after

    def _handle(
        self, handler: Callable[..., Response], request: Request, **kwargs: Any
    ) -> HttpResponseBase:
        respond = partial(handler, request, **kwargs)
        if request.method in SAFE_METHODS:
            self.refuse_unknown_input()
            response = unless_cached(request, respond())
        elif ask_for_body := admit(
            request, max_body_bytes=self.max_body_bytes, max_file_bytes=self.max_file_bytes
        ):
            return ask_for_body
        else:
            response = self._handle_body(request, respond)
        if not isinstance(response, JobResponse):
            return response
        return as_stream(request, response) or as_preferred(request, response, waits=self.waits)

    def _handle_body(self, request: Request, respond: Callable[[], Response]) -> Response:
        """On SQLite a transaction holds the one write lock, so all that is slow comes before it."""
        if not self.screens_itself:
            self._screen(request)
            self.refuse_if_over_limit()
        if isinstance(request.data, QueryDict):
            refuse_unstorable(dict(request.POST.lists()))
        file = self.prepare()
        self.refuse_unknown_input()
        if self.writes:
            return self._write(respond, file)
        answer = respond()
        return self._write(lambda: answer) if idempotency.is_asked_for(request) else answer

    def _screen(self, request: Request) -> None:
        """It has its own transaction, so a concern is met even if the request is refused."""
        data: Any = request.data
        if self.api_key.member_id is None:
            data = [data.get(name) for name in self.members_words]
        said = screen_values(data)
        if said.finding:
            self.safety = meet(self.api_key.member or self.speaker(), said, self.words_are)

    def speaker(self) -> Member:
        """Whose the `members_words` are. A route with no `user_id` overrides this."""
        return ensure_member(actor=self.actor, user_id=self.kwargs["user_id"])

    def prepare(self) -> "File[Any] | None":
        """A route overrides this to do slow reading and checking before the transaction.

        It stores nothing, and returns the file that `upload()` will give the handler.
        """
        file: File[Any] | None = self.request.FILES.get("file")
        if file is not None and file.size > self.max_file_bytes:
            raise file_too_large(self.max_file_bytes)
        return file

    def _write(self, respond: Callable[[], Response], file: "File[Any] | None" = None) -> Response:
        respond = partial(self._minding_new_member, respond)
        if idempotency.is_asked_for(self.request):
            asked = idempotency.fingerprint(self.request)
            respond = partial(idempotency.once, self.request, self.api_key, asked, respond)
        with nullcontext() if file is None else stored(file) as self._file:
            return self._in_transaction(respond)

    def _minding_new_member(self, respond: Callable[[], Response]) -> Response:
        is_on_trial = self._is_new and not self.stores_member
        with kept_only_with_data(self.kwargs["user_id"]) if is_on_trial else nullcontext():
            return respond()

    @restartable
    def _in_transaction(self, respond: Callable[[], Response]) -> Response:
        """The member is locked first, so that their erasure comes wholly before or after."""
        with transaction.atomic():
            if self.api_key.member_id is not None:
                lock_member(Member(pk=self.api_key.member_id))
            elif "user_id" in self.kwargs:
                self._is_new = not lock_member_if_known(self.kwargs["user_id"])
            self._is_locked = True
            # A member who was read before the lock, or by an attempt that was undone, is stale.
            self.__dict__.pop("member", None)
            return respond()

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        if self.safety:
            add_safety(response, self.safety)
        return super().finalize_response(request, response, *args, **kwargs)

    # What a handler uses.

    def refuse_if_over_limit(self) -> None:
        if self.over_limit:
            raise self.over_limit

    def refuse_unknown_input(self) -> None:
        """It follows `prepare`, unless that has called it in order to handle the refusal."""
        if not self._is_input_checked:
            self._is_input_checked = True
            refuse_unknown_input(self)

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

    def get_queryset(self) -> "QuerySet[Any]":
        """The view's `queryset`. Rows that belong to members are narrowed to the caller's."""
        rows = super().get_queryset()
        return rows.for_actor(self.actor) if isinstance(rows, OwnedQuerySet) else rows

    def parse(self, kind: type[Body], **given: Any) -> Body:
        """The body, or a form's fields, as a pydantic type. No depth may have unknown fields."""
        data: Any = self.request.data
        if isinstance(data, QueryDict):
            fields = self.request.POST.dict()
            fields.pop("file", None)  # A browser sends an empty text when no file was chosen.
        else:
            fields = without_read_only(self, data, kind)
        with as_invalid(kind):
            return kind.model_validate({**fields, **given}, extra="forbid")

    def parse_query(self, kind: type[Body]) -> Body:
        with as_invalid():
            return kind.model_validate(self.request.query_params.dict())

    def upload(self) -> StoredFile:
        if self._file is None or not self._file.size:
            raise Invalid({"file": SEND_A_FILE})
        return self._file


class ListView(ListModelMixin, ApiView):
    """Its GET answers with a page. The mixin makes OpenAPI describe its paging and its filters."""

    ordering: Sequence[str] = ("-pk",)
    lists_practice_chats = False

    def get_queryset(self) -> "QuerySet[Any]":
        rows = super().get_queryset()
        is_of_one = "user_id" in self.kwargs or self.actor.member_id is not None
        if is_of_one or self.lists_practice_chats or not isinstance(rows, OwnedQuerySet):
            return rows
        practice = Member.objects.filter(practice_members())
        return rows.exclude(**{f"{rows.member_path}__in": practice})

    def page(self, rows: "QuerySet[Any]", dump_many: Callable[[Any], list[Any]]) -> Response:
        """One page of the rows that pass the view's filters, in its `ordering`."""
        page = self.paginate_queryset(self.filter_queryset(rows))
        return self.get_paginated_response(dump_many(page))
