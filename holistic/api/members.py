from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from holistic.accounts.members import update_member
from holistic.accounts.models import Member
from holistic.api.base import ApiView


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
