from django.db import models
from django.db.models import F, Q

from formulas.models.runs import Run
from formulas.models.seeds import Seed


class Example(models.Model):
    """Made-up rows and the verdict that every new version of the seed must give them."""

    seed = models.ForeignKey(Seed, on_delete=models.CASCADE, related_name="examples")
    name = models.CharField(max_length=200)
    rows = models.JSONField(
        default=list, blank=True, help_text='One object a document: [{"FIELD": "value"}].'
    )
    context = models.JSONField(default=dict, blank=True, help_text="The subject's attributes.")
    as_of = models.DateField(help_text="The day on which the rows' ages are taken.")
    verdict = models.CharField("expected verdict", max_length=200)
    author = models.CharField(max_length=255)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["seed", "name"], name="one_example_per_name")
        ]

    def __str__(self) -> str:
        return self.name


class Comparison(models.Model):
    """Two versions of a seed, each run over the same dataset as of the same day."""

    before = models.OneToOneField(Run, on_delete=models.CASCADE, related_name="+")
    after = models.OneToOneField(Run, on_delete=models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=~Q(before=F("after")), name="comparison_of_two_runs")
        ]

    def __str__(self) -> str:
        return f"{self.before.version} and v{self.after.version.number} on {self.after.dataset}"

    @property
    def is_finished(self) -> bool:
        return bool(self.before.finished_at and self.after.finished_at)
