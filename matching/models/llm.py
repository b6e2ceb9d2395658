from django.db import models


class LlmAnswer(models.Model):
    """What a model said to a prompt. Failures are not kept."""

    key = models.CharField(primary_key=True, max_length=32, help_text="A hash of the model's name and the prompt.")
    model = models.TextField()
    probability = models.FloatField(null=True)
    text = models.TextField(blank=True)
    cut_for = models.PositiveIntegerField(null=True, help_text="The context for which papers were dropped.")

    def __str__(self) -> str:
        return f"{self.model}: {self.key}"
