"""Who is acting, and which rows they may reach."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal, Self, TypeVar

from django.db import models
from django.db.models import Q
from django.http import HttpRequest

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser

    from holistic.accounts.models import User

REACH_ALL = "accounts.reach_all_members"

Row = TypeVar("Row", bound=models.Model)


@dataclass(frozen=True)
class Actor:
    """The author of a change. With a `member_id`, it reaches that member and nobody else."""

    kind: Literal["staff", "key", "companion", "system"]
    name: str
    member_id: int | None = None
    ref: str = ""
    """Which user or key it is, such as `key:7`. Names can be shared and changed."""
    coach_id: int | None = None
    """With it, the actor reaches this staff user's members, and those who have no coach."""
    has_quota: bool = False
    """It is a member's own key, or acts at the request of one, so its model calls are limited."""

    @classmethod
    def staff(cls, request: HttpRequest) -> Self:
        return cls.of(request.user)

    @classmethod
    def of(cls, user: "User | AnonymousUser") -> Self:
        coach_id = None if user.has_perm(REACH_ALL) else user.pk
        return cls("staff", user.get_username(), ref=f"staff:{user.pk}", coach_id=coach_id)

    @property
    def is_staff(self) -> bool:
        """A key that is bound to no member acts as staff. The companion speaks for the member."""
        return self.kind in {"staff", "key"} and self.member_id is None

    @property
    def identity(self) -> str:
        """Equal for two changes by one author. Empty if a name is all that is known of them."""
        return self.ref or ("" if self.kind in {"staff", "key"} else f"{self.kind}:{self.name}")

    def __str__(self) -> str:
        return f"API key {self.name}" if self.kind == "key" else self.name


SYSTEM = Actor("system", "Holistic")


class OwnedQuerySet(models.QuerySet[Row]):
    """Rows that belong to a member. Narrow first, then look up: a stranger's row is 404."""

    member_path: ClassVar[str] = "member"

    def for_actor(self, actor: Actor) -> Self:
        if actor.member_id is not None:
            return self.filter(**{self.member_path: actor.member_id})
        if actor.coach_id is None:
            return self.all()
        from holistic.accounts.models import Member  # Its module imports this one.

        mine = Q(**{f"{self.member_path}__in": Member.objects.for_actor(actor)})
        return self.filter(mine | Q(**{self.member_path: None}))
