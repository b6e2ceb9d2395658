from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import queue
from annotation.api.academics import LinkSerializer, PersonSerializer, PositionSerializer, ProfileNamed
from annotation.api.base import Resource
from annotation.api.candidates import CandidateSerializer
from annotation.api.inputs import LONGEST_TEXT, Choice, Strict, Text, University, area_filter, source_field
from annotation.api.retries import applied_once
from annotation.dossier.summaries import summaries_of
from annotation.models import Case, JudgedPair, Purpose
from annotation.sheets import show
from lead_site.models import Role
from matching.models import Source
from matching.papers.reading import default_source
from matching.registry.fields import AREAS
from matching.registry.universities import university_key

QUEUES = [*Case.State.values, queue.AUDIT]


class CaseSerializer(serializers.ModelSerializer[Case]):
    academic = PersonSerializer()

    class Meta:
        model = Case
        fields = ["id", "academic", "source", "state", "reason", "outcome", "priority"]


class CountSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    papers = serializers.IntegerField()


class SummarySerializer(serializers.Serializer[Any]):
    papers = serializers.IntegerField(source="total")
    read = serializers.IntegerField(help_text="How many of the papers the rest is counted on.")
    orcid = serializers.CharField()
    years = serializers.DictField(child=serializers.IntegerField())
    names = CountSerializer(many=True)
    places = CountSerializer(many=True)
    subjects = CountSerializer(many=True)
    venues = CountSerializer(many=True)
    titles = serializers.SerializerMethodField()

    def get_titles(self, summary: Any) -> list[str]:
        return [paper.title for paper in summary.titles]


class VerdictSerializer(serializers.ModelSerializer[JudgedPair]):
    class Meta:
        model = JudgedPair
        fields = ["status", "answer", "papers", "how", "decided_at"]


class ColumnSerializer(ProfileNamed):
    summary = SummarySerializer()
    reason = serializers.CharField(help_text="Why this profile waits for an answer, if it does.")
    candidate = CandidateSerializer(allow_null=True)
    link = LinkSerializer(allow_null=True)
    verdict = VerdictSerializer(source="pair", allow_null=True)
    owners = serializers.SerializerMethodField(help_text="Other academics who are linked to it.")

    def get_owners(self, column: dict[str, Any]) -> list[str]:
        return [link.academic.uid for link in column["rivals"]]


class SheetSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="case.pk")
    academic = PersonSerializer(source="case.academic")
    positions = PositionSerializer(source="case.academic.positions", many=True)
    source = serializers.CharField(source="case.source")  # type: ignore[assignment]
    purpose = serializers.ChoiceField(Purpose.choices, help_text="Send it back with the judgement.")
    version = serializers.CharField(help_text="Send it back with the judgement.")
    blind = serializers.BooleanField(help_text="Then a profile has only its summary, and their order says nothing.")
    reason = serializers.CharField()
    profiles = ColumnSerializer(many=True)


class QueueSerializer(Strict):
    source = source_field()  # type: ignore[assignment]
    state = Choice(QUEUES, default=Case.State.OPEN.value, help_text="`second` and `audit` are blind.")
    university = serializers.CharField(max_length=LONGEST_TEXT, required=False)
    area = Choice(AREAS, required=False)
    reason = Choice(Case.Reason.choices, required=False)


class CaseFilter(django_filters.FilterSet):  # type: ignore[misc]
    source = django_filters.ChoiceFilter(choices=Source.choices)
    state = django_filters.ChoiceFilter(choices=Case.State.choices)
    reason = django_filters.ChoiceFilter(choices=Case.Reason.choices)
    academic = Text("academic__uid")
    university = University("academic__university")
    area = area_filter("academic__area")


@extend_schema_view(list=extend_schema(description="List cases.\nA case is one academic in one source."))
class Cases(mixins.ListModelMixin, Resource):
    role = Role.CURATOR
    serializer_class = CaseSerializer
    filterset_class = CaseFilter

    def get_queryset(self) -> QuerySet[Case]:
        cases = Case.objects.select_related("academic")
        return cases.exclude(self.veil.over()) if self.action == "list" else cases

    @extend_schema(responses=SheetSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        """Get a case, with all that is needed to judge it."""
        return self._sheet(self.get_object())

    @extend_schema(request=QueueSerializer, responses={200: SheetSerializer, 204: None})
    @action(["post"], detail=False)
    @applied_once()
    def next(self, request: Request) -> Response:
        """Claim the next case of a queue.

        It is yours for 15 minutes; asking again renews the claim. 204 means that the queue is empty.
        """
        asked = QueueSerializer.read(request.data)
        asked |= {"source": asked.get("source") or default_source()}
        chosen = queue.Queue(**asked | {"university": university_key(asked.get("university", ""))})
        case = queue.next_case(chosen, self.user)
        return self._sheet(case, chosen.purpose) if case else Response(status=204)

    @extend_schema(request=None, responses={204: None})
    @action(["post"], detail=True)
    @applied_once()
    def skip(self, request: Request, pk: str) -> Response:
        """Leave a case to others for 12 hours."""
        queue.skip(self.get_object(), self.user)
        return Response(status=204)

    def _sheet(self, case: Case, purpose: str = "") -> Response:
        sheet = show(case, self.user, purpose)
        summaries = summaries_of(case.source, [column.profile.author_id for column in sheet.columns])
        profiles = [vars(column) | {"summary": summaries[column.profile.author_id]} for column in sheet.columns]
        shown = vars(sheet) | {"blind": sheet.blind, "reason": sheet.reason, "profiles": profiles}
        return Response(SheetSerializer(shown).data)
