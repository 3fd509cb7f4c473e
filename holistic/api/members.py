from django.http import StreamingHttpResponse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.accounts.members import update_member
from holistic.accounts.models import Member
from holistic.api.base import ApiView
from holistic.privacy.erasure import erase_member
from holistic.privacy.export import export_response


class MemberSerializer(serializers.ModelSerializer[Member]):
    class Meta:
        model = Member
        fields = ["user_id", "name", "timezone"]
        read_only_fields = ["user_id"]


@extend_schema(tags=["members"])
class MemberView(ApiView):
    serializer_class = MemberSerializer

    def get(self, request: Request, user_id: str) -> Response:
        """A member."""
        return Response(MemberSerializer(self.member).data)

    def patch(self, request: Request, user_id: str) -> Response:
        """Change a member, creating one who is new."""
        changes = self.validated(MemberSerializer, partial=True)
        return Response(MemberSerializer(update_member(member=self.member, **changes)).data)

    def delete(self, request: Request, user_id: str) -> Response:
        """Erase a member and everything stored about them. It can't be undone."""
        erase_member(member=self.member)
        return Response(status=204)


@extend_schema(tags=["members"])
class ExportView(ApiView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, user_id: str) -> StreamingHttpResponse:
        """Everything stored about a member: their own fields, then a list for each kind of row."""
        return export_response(member=self.member, now=timezone.now())
