from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.api.base import ListView
from holistic.api.schemas import Schema
from routines.constraints.queries import checker_of
from routines.models import MemberConstraint


class ConstraintDocument(Schema):
    id: int
    key: str
    value: str
    groups: list[str]
    own_words: list[str]


def _documents(facts: list[MemberConstraint]) -> list[dict[str, Any]]:
    checker = checker_of(facts)
    return [
        ConstraintDocument.dump(
            each, groups=checker.groups_of(each), own_words=checker.words_of(each)
        )
        for each in checker.constraints
    ]


@extend_schema(tags=["plans"])
class ConstraintList(ListView):
    queryset = MemberConstraint.objects.none()

    @extend_schema(responses=ConstraintDocument)
    def get(self, request: Request, user_id: str) -> Response:
        """A member's constraints, and how each is checked: by words. It is not medical advice."""
        return self.page(MemberConstraint.objects.filter(member=self.member), _documents)
