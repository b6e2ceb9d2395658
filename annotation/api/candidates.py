from typing import Any

import django_filters
from django.db.models import F, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers

from annotation.api.academics import ProfileNamed
from annotation.api.base import Resource
from annotation.api.inputs import Text, University, area_filter
from annotation.blinding import withhold_namesakes
from annotation.dossier.evidence import in_words
from lead_site.models import Role
from matching.methods.problem import Decision, Reason, Stance
from matching.models import Academic, Candidate, Profile, Run, Source
from matching.papers.reading import default_source

DECISIONS = [(decision.value, decision.value) for decision in Decision]


class FindingSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text="`llm` is the language model's opinion, which is no evidence.")
    stance = serializers.ChoiceField([stance.value for stance in Stance])
    values = serializers.DictField(help_text="Numbers with their denominators; the names depend on the kind.")
    words = serializers.SerializerMethodField(help_text="As curators read it, in the language of Accept-Language.")

    def get_words(self, finding: dict[str, Any]) -> str:
        return "".join(sentence.text for sentence in in_words([finding]))


class CandidateSerializer(ProfileNamed):
    academic = serializers.CharField(source="academic.uid")
    source = serializers.CharField(source="profile.source")  # type: ignore[assignment]
    run = serializers.IntegerField(source="run_id", help_text="The run's `number`.")
    probability = serializers.FloatField()
    predicted = serializers.BooleanField(help_text="The best guess, also under review.")
    decision = serializers.ChoiceField(DECISIONS)
    stage = serializers.CharField(help_text="What decided.")
    reason = serializers.CharField(help_text="Why it is left to curators.")
    evidence = FindingSerializer(many=True)


class Probability(django_filters.NumberFilter):  # type: ignore[misc]
    def __init__(self, lookup: str) -> None:
        super().__init__("probability", lookup, min_value=0, max_value=1)


class CandidateFilter(django_filters.FilterSet):  # type: ignore[misc]
    source = django_filters.ChoiceFilter(
        choices=Source.choices, method="as_they_are", help_text="Default: the only one present, else Scopus."
    )
    academic = Text("academic__uid")
    author_id = Text(method="of_profile")
    university = University("academic__university")
    area = area_filter("academic__area")
    decision = django_filters.ChoiceFilter(choices=DECISIONS)
    reason = django_filters.ChoiceFilter(choices=[(reason.value, reason.value) for reason in Reason])
    min_probability = Probability("gte")
    max_probability = Probability("lte")

    def filter_queryset(self, candidates: QuerySet[Candidate]) -> Any:
        run = Run.objects.current(self.form.cleaned_data["source"] or default_source())
        return super().filter_queryset(self._of_run(candidates, run) if run else candidates.none())

    def _of_run(self, candidates: QuerySet[Candidate], run: Run) -> QuerySet[Candidate]:
        if self.form.cleaned_data["academic"] or self.form.cleaned_data["author_id"]:
            return candidates.filter(run=run)
        # Kept off the run's index, the database reads rows in order and stops at the page's end, and sorts nothing.
        in_order = candidates.alias(of=F("run") + 0).filter(of=run.pk)
        earlier = run.inputs.get("last_candidate", 0)
        # Of two lower bounds, SQLite would start from the first.
        return in_order if self.data.get("cursor", "").zfill(20) > f"{earlier:020}" else in_order.filter(pk__gt=earlier)

    def as_they_are(self, candidates: QuerySet[Candidate], name: str, source: str) -> QuerySet[Candidate]:
        return candidates

    def of_profile(self, candidates: QuerySet[Candidate], name: str, author_id: str) -> QuerySet[Candidate]:
        return candidates.filter(profile__in=Profile.objects.filter(source__in=Source.values, author_id=author_id))


@extend_schema_view(
    list=extend_schema(
        description="List the present run's candidates, with their evidence.\n"
        "These are the machine's answers, which a verdict or the registry may overrule: see an academic's links."
    )
)
class Candidates(mixins.ListModelMixin, Resource):
    role = Role.VIEWER
    serializer_class = CandidateSerializer
    filterset_class = CandidateFilter

    def get_queryset(self) -> QuerySet[Candidate]:
        merged = Academic.objects.filter(merged_into__gt=0)  # Unlike IS NOT NULL, it uses the index.
        candidates = Candidate.objects.exclude(self.veil.over()).exclude(academic__in=merged)
        return candidates.select_related("academic", "profile")

    def paginate_queryset(self, queryset: Any) -> Any:
        page = super().paginate_queryset(queryset)
        withhold_namesakes(self.user, page or ())
        return page
