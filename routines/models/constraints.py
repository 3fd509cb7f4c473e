from django.db import models

from memory.models import Fact


class ConstraintManager(models.Manager["MemberConstraint"]):
    def get_queryset(self) -> models.QuerySet["MemberConstraint"]:
        return super().get_queryset().filter(category="constraint", replaced_at=None)


class MemberConstraint(Fact):
    """The current facts that bind plans."""

    objects = ConstraintManager()  # type: ignore[misc]

    class Meta:
        proxy = True
        verbose_name = "constraint"
        default_permissions = ["view"]
