from typing import Self
from urllib.parse import urlsplit

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models import Q
from django.utils import timezone

from holistic.accounts.actors import Actor, OwnedQuerySet
from holistic.accounts.models import Member
from holistic.events.types import FOR_STAFF


class EventQuerySet(OwnedQuerySet["Event"]):
    def for_actor(self, actor: Actor) -> Self:
        own = super().for_actor(actor)
        return own if actor.member_id is None else own.exclude(type__in=FOR_STAFF)


class Event(models.Model):
    """Something that happened. It holds ids, and none of a member's words."""

    number = models.BigIntegerField(
        "id", null=True, unique=True, help_text="It is given once the change has committed."
    )
    type = models.CharField(max_length=50)
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="+", db_index=False)
    data = models.JSONField(encoder=DjangoJSONEncoder)
    subject = models.UUIDField(null=True, help_text="Set where code asks if it was announced.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = EventQuerySet.as_manager()

    class Meta:
        default_permissions = ["view"]
        indexes = [
            models.Index(fields=["member", "number"], name="events_of_member"),
            models.Index(fields=["id"], condition=Q(number=None), name="events_to_number"),
            models.Index(
                fields=["subject"], condition=Q(subject__isnull=False), name="events_of_subject"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.type} {self.number or ''}".strip()


class EventCounter(models.Model):
    """One row. It outlives pruning and erasure, so no number is given twice."""

    last = models.BigIntegerField(default=0)
    pruned = models.BigIntegerField(default=0, help_text="Events up to this one are deleted.")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.last)


class Webhook(models.Model):
    url = models.CharField("address", max_length=2000)
    events = models.JSONField(default=list, blank=True, help_text="With none, it gets them all.")
    is_active = models.BooleanField("active", default=True)
    sealed_secret = models.TextField(editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return f"Webhook {self.pk} to {urlsplit(self.url).hostname}"

    def wants(self, event: Event) -> bool:
        is_named = not self.events or event.type in self.events
        return is_named and event.created_at >= self.created_at


class DeliveryQuerySet(OwnedQuerySet["Delivery"]):
    member_path = "event__member"

    def waiting(self) -> Self:
        return self.filter(next_try_at__isnull=False, webhook__is_active=True)


class Delivery(models.Model):
    """One event on its way to one webhook."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    event = models.ForeignKey(Event, models.CASCADE, related_name="deliveries", db_index=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    tries = models.PositiveSmallIntegerField(default=0)
    next_try_at = models.DateTimeField("next try", null=True, default=timezone.now)
    last_try_at = models.DateTimeField("last try", null=True)
    outcome = models.CharField("last outcome", max_length=300, blank=True)

    objects = DeliveryQuerySet.as_manager()

    class Meta:
        default_permissions = ["view", "change"]
        verbose_name_plural = "deliveries"
        constraints = [
            models.UniqueConstraint(fields=["event", "webhook"], name="one_delivery_per_webhook")
        ]
        indexes = [
            models.Index(
                fields=["webhook", "next_try_at"],
                condition=Q(next_try_at__isnull=False),
                name="deliveries_to_make",
            )
        ]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"
