"""Author ids that matter to some academic. Everyone else who signed a paper has only bylines."""

from django.db import models


class Source(models.TextChoices):
    SCOPUS = "scopus", "Scopus"
    OPENALEX = "openalex", "OpenAlex"


class Profile(models.Model):
    source = models.CharField(max_length=16, choices=Source)
    author_id = models.TextField()
    # The source's own record of the author, where a harvest has fetched one.
    given = models.TextField(blank=True)
    surname = models.TextField(blank=True)
    orcid = models.CharField(max_length=19, blank=True)
    fetched_at = models.DateTimeField(null=True)
    successors = models.ManyToManyField("self", symmetrical=False, related_name="predecessors")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "author_id"], name="one_profile_per_author_id")]

    def __str__(self) -> str:
        return self.author_id


class Nomination(models.Model):
    """A candidate that runs decide although no stored paper's name need lead to it, such as a split profile's heir."""

    academic = models.ForeignKey("Academic", models.CASCADE, related_name="nominations")
    profile = models.ForeignKey(Profile, models.PROTECT, related_name="nominations")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["academic", "profile"], name="one_nomination_per_pair")]

    def __str__(self) -> str:
        return f"{self.academic}: {self.profile}"


class Search(models.Model):
    """A harvest has looked for this academic in a source. Until then, having no candidate means nothing."""

    academic = models.ForeignKey("Academic", models.CASCADE, related_name="searches")
    source = models.CharField(max_length=16, choices=Source)
    finished_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["academic", "source"], name="one_search_per_source")]

    def __str__(self) -> str:
        return f"{self.academic} in {self.source}"
