from django.db import models


class ChecklistItem(models.Model):
    """A to-do with no time. Timed tasks belong to a day's plan."""

    class Priority(models.TextChoices):
        HIGH = "high"
        MEDIUM = "medium"
        LOW = "low"

    member = models.ForeignKey("accounts.Member", models.CASCADE)
    text = models.CharField(max_length=300)
    priority = models.CharField(max_length=10, choices=Priority, default=Priority.MEDIUM)
    created_at = models.DateTimeField(auto_now_add=True)
    completed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["member", "text"],
                condition=models.Q(completed_at=None),
                name="one_open_checklist_item_per_text",
                violation_error_message="This is already on the member's checklist.",
            )
        ]

    def __str__(self) -> str:
        return f"Checklist item {self.pk}"
