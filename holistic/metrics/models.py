from django.db import models


class Total(models.Model):
    """One sample of a counter or a histogram, summed over every process that has ever run."""

    series = models.CharField(
        max_length=1000, primary_key=True, help_text="Its family, name and labels, as JSON."
    )
    value = models.FloatField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.series
