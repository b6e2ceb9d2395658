from datetime import UTC, datetime
from typing import Any

import django_filters
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import judging
from annotation.api.academics import ProfileNamed
from annotation.api.base import Resource
from annotation.api.inputs import LONGEST_TEXT, Choice, Strict, Text, flag_filter, source_field
from annotation.api.retries import applied_once
from annotation.cases import case_for
from annotation.dossier.profiles import ids_in
from annotation.models import BLIND, Answer, Case, JudgedPair, Judgement, Outcome, Purpose
from annotation.replies import NOTE_LENGTH
from lead_site.models import Role
from matching.errors import Refused
from matching.links import Settled
from matching.models import Academic, Profile, Source
from matching.papers.reading import default_source, papers_of
from matching.profiles import profile_ids

MOST_ANSWERS, MOST_PAPERS = 200, 10_000
# Near the ends of the calendar, a change of time zone overflows.
STORABLE = [MinValueValidator(datetime(1970, 1, 1, tzinfo=UTC)), MaxValueValidator(datetime(9000, 1, 1, tzinfo=UTC))]
PURPOSES = [choice for choice in Purpose.choices if choice[0] not in (Purpose.BULK, Purpose.IMPORTED)]


class AnswerSerializer(ProfileNamed):
    answer = serializers.ChoiceField(Answer.Value.choices, source="value")
    papers = serializers.ListField(child=serializers.CharField())


class JudgementSerializer(serializers.ModelSerializer[Judgement]):
    academic = serializers.CharField(source="case.academic.uid")
    source = serializers.CharField(source="case.source")  # type: ignore[assignment]
    curator = serializers.CharField(source="curator_name")
    answers = AnswerSerializer(many=True)

    class Meta:
        model = Judgement
        fields = ["id", "case", "academic", "source", "curator", "purpose", "outcome", "answers", "note"]
        fields += ["machine_in_view", "made_at", "batch", "retired_at", "undone_at", "undone_by"]


class JudgementWithEvidenceSerializer(JudgementSerializer):
    class Meta(JudgementSerializer.Meta):
        fields = [*JudgementSerializer.Meta.fields, "evidence"]


class NewAnswerSerializer(Strict):
    author_id = serializers.CharField(max_length=LONGEST_TEXT, help_text="Or the address of the author's page.")
    answer = Choice(Answer.Value.choices)
    papers = serializers.ListField(
        child=serializers.CharField(), max_length=MOST_PAPERS, required=False, help_text="For the answer `some`."
    )


class NewJudgementSerializer(Strict):
    academic = serializers.CharField(max_length=16)
    source = source_field()  # type: ignore[assignment]
    answers = serializers.ListField(
        child=NewAnswerSerializer(), max_length=MOST_ANSWERS, default=list, help_text="Others are not judged."
    )
    outcome = Choice(Outcome.choices, required=False, help_text="Default: what the answers come to.")
    note = serializers.CharField(max_length=NOTE_LENGTH, allow_blank=True, required=False)
    purpose = Choice(PURPOSES, default=Purpose.REVIEW.value, help_text="The case's, as it was shown.")
    version = serializers.CharField(required=False, help_text="The case's. If it has changed since, nothing is saved.")
    insist = Choice(["take", "refer"], required=False, help_text="After `owned`: overrule, or ask an adjudicator.")


class UndoneSerializer(serializers.Serializer[Any]):
    undone = serializers.ListField(child=serializers.IntegerField(), help_text="The ids of the batch's judgements.")


class JudgementFilter(django_filters.FilterSet):  # type: ignore[misc]
    academic = Text("case__academic__uid")
    source = django_filters.ChoiceFilter("case__source", choices=Source.choices)
    curator = Text("curator__username", help_text="A username.")
    purpose = django_filters.ChoiceFilter(choices=Purpose.choices)
    outcome = django_filters.ChoiceFilter(choices=Outcome.choices)
    since = django_filters.IsoDateTimeFilter(
        method="made_since", validators=STORABLE, help_text="Such as 2025-03-01T00:00:00Z."
    )
    undone = flag_filter(method="that_are_undone")

    def made_since(self, judgements: QuerySet[Judgement], name: str, since: datetime) -> QuerySet[Judgement]:
        return judgements.filter(made_at__gte=since.astimezone(UTC))  # PostgreSQL takes no offset past 16 hours.

    def that_are_undone(self, judgements: QuerySet[Judgement], name: str, undone: str) -> QuerySet[Judgement]:
        return judgements.filter(undone_at__isnull=undone == "false")


@extend_schema_view(
    list=extend_schema(description="List judgements, newest first."),
    retrieve=extend_schema(description="Get a judgement, with its copy of the evidence."),
)
class Judgements(mixins.ListModelMixin, mixins.RetrieveModelMixin, Resource):
    filterset_class = JudgementFilter
    order = "-pk"

    def needs(self) -> Role:
        return Role.CURATOR if self.action in ("create", "undo") else Role.VIEWER

    def get_serializer_class(self) -> type[JudgementSerializer]:
        return JudgementWithEvidenceSerializer if self.action == "retrieve" else JudgementSerializer

    def get_queryset(self) -> QuerySet[Judgement]:
        judgements = _with_answers() if self.action == "retrieve" else _with_answers().defer("evidence")
        if self.action == "undo":  # Its answer tells nothing of what was undone.
            return judgements
        return judgements.exclude(self.veil.over("case__academic"))

    @extend_schema(request=NewJudgementSerializer, responses={201: JudgementSerializer})
    @applied_once(needs_key=True)
    @transaction.atomic
    def create(self, request: Request) -> Response:
        """Judge a case.

        409 `owned` means that another academic has a profile, and 409 `stale` that the case has changed.
        """
        given = NewJudgementSerializer.read(request.data)
        if (academic := Academic.objects.filter(uid=given.pop("academic")).first()) is None:
            raise Refused(_("No academic has this id."))
        case = case_for(academic, given.pop("source", "") or default_source())
        answers = _answers(case, given.pop("answers"))
        if given["purpose"] in BLIND and "version" not in given:
            raise Refused(_("A blind judgement needs the version of the blind case that it answers."))
        judgement = judging.judge(self.user, case, answers, **given)
        return Response(JudgementSerializer(_with_answers().get(pk=judgement.pk)).data, status=201)

    @extend_schema(request=None, responses=UndoneSerializer)
    @action(["post"], detail=True)
    @applied_once()
    def undo(self, request: Request, pk: str) -> Response:
        """Undo a judgement, and those made in the same step.

        They stay in the history. Only an adjudicator may undo a colleague's.
        """
        return Response({"undone": [judgement.pk for judgement in judging.undo(self.user, self.get_object().batch)]})


def _with_answers() -> QuerySet[Judgement]:
    answers = Prefetch("answers", Answer.objects.select_related("profile").order_by("pk"))
    return Judgement.objects.select_related("case__academic").prefetch_related(answers)


def _answers(case: Case, given: list[dict[str, Any]]) -> dict[int, Settled]:
    answers = {}
    for answer in given:
        author_id = _author_id(case.source, answer["author_id"])
        profile, papers = profile_ids(case.source, [author_id])[author_id], tuple(answer.get("papers", ()))
        if profile in answers:
            raise Refused(_("Profile %s is answered for twice.") % author_id)
        if papers:
            known = {paper.id for paper in papers_of(case.source, [author_id])[author_id]}
            # Imported labels may name papers that are not stored.
            known.update(*JudgedPair.objects.filter(case=case, profile=profile).values_list("papers", flat=True))
            if foreign := set(papers) - known:
                names = {"paper": min(foreign)[:LONGEST_TEXT], "profile": author_id}
                raise Refused(_("Paper %(paper)s is not among those of profile %(profile)s.") % names)
        answers[profile] = Settled(answer["answer"], papers)
    return answers


def _author_id(source: str, text: str) -> str:
    if Profile.objects.filter(source=source, author_id=text).exists():
        return text
    first, *others = ids_in(source, text)
    if others:
        raise Refused(_("“%s” stands for several profiles: answer for each by its author id.") % text)
    return first
