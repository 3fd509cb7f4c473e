from django.db import models

from formulas.models.seeds import SeedVersion
from holistic.jobs.models import Job


class Compilation(models.Model):
    """One attempt to turn an agenda into a seed. A failed one keeps its steps, and has no seed."""

    agenda = models.TextField()
    approach = models.CharField(max_length=20)
    job = models.ForeignKey(Job, on_delete=models.SET_NULL, null=True, related_name="+")
    version = models.OneToOneField(
        SeedVersion, on_delete=models.CASCADE, null=True, blank=True, related_name="compilation"
    )
    error = models.TextField(blank=True)
    problems = models.JSONField(default=list, blank=True, help_text="The last check's findings.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(version=None) | models.Q(error=""),
                name="failed_compilation_has_no_seed",
            )
        ]

    def __str__(self) -> str:
        return self.agenda.strip().partition("\n")[0].strip("# \r")[:80] or "Untitled agenda"

    @property
    def status(self) -> str:
        if self.version_id or self.error:
            return "compiled" if self.version_id else "failed"
        return "running" if self.job and not self.job.ended else "stopped"


class CompilationStep(models.Model):
    """A model call, or a check of the seed that it led to."""

    compilation = models.ForeignKey(Compilation, on_delete=models.CASCADE, related_name="steps")
    position = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=20)
    prompt = models.TextField(blank=True)
    content = models.TextField(blank=True, help_text="The model's reply, or the seed checked.")
    problems = models.JSONField(default=list, blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(
                fields=["compilation", "position"], name="one_compilation_step_per_position"
            )
        ]

    def __str__(self) -> str:
        return f"{self.position}. {self.kind}"
