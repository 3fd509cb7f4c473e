from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from routines.api.plan_responses import DocumentList
from routines.constraints.queries import checker_of
from routines.models import MemberConstraint


class ConstraintDocument(BaseModel):
    id: int
    key: str
    value: str
    groups: list[str]
    own_words: list[str]


@extend_schema(tags=["plans"])
class ConstraintList(DocumentList):
    queryset = MemberConstraint.objects.none()

    @extend_schema(responses=ConstraintDocument)
    def get(self, request: Request, user_id: str) -> Response:
        """A member's constraints, and how each is checked: by words. It is not medical advice."""
        facts = self.paginate_queryset(MemberConstraint.objects.filter(member=self.member)) or []
        checker = checker_of(facts)
        documents = [
            ConstraintDocument(
                id=int(each.id),
                key=each.key,
                value=each.value,
                groups=list(checker.groups_of(each)),
                own_words=list(checker.words_of(each)),
            ).model_dump()
            for each in checker.constraints
        ]
        return self.get_paginated_response(documents)


urlpatterns = [path("user/<str:user_id>/constraints", ConstraintList.as_view())]
