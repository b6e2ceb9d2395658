from typing import Any, get_args

import django_filters
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import Resource
from annotation.api.errors import Clash
from annotation.api.inputs import Choice, Strict, source_field
from annotation.api.retries import applied_once
from matching import jobs
from matching.cascade import METHODS, read_options
from matching.jobs.board import name_of
from matching.linking import link, start_unless_under_way
from matching.llm.prompt import Metadata
from matching.methods.llm import Enrichment
from matching.methods.spreading import LEVELS
from matching.models import Job, Source
from matching.papers.reading import default_source


class ProgressSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["activity", "done", "total"]


class RunSerializer(serializers.ModelSerializer[Job]):
    """A run is known by its job, which exists from the moment it is asked for."""

    number = serializers.IntegerField(source="run.pk", allow_null=True, help_text="Given when it begins.")
    source = serializers.CharField(source="arguments.source", allow_null=True)  # type: ignore[assignment]
    options = serializers.DictField(source="arguments.options", allow_null=True)
    progress = ProgressSerializer(source="*")
    summary = serializers.DictField(source="run.summary", allow_null=True)
    published_at = serializers.DateTimeField(source="run.published_at", allow_null=True)

    class Meta:
        model = Job
        fields = ["id", "number", "source", "options", "state", "progress", "error", "summary", "requested_by"]
        fields += ["created_at", "started_at", "finished_at", "published_at"]


class NewRunSerializer(Strict):
    """The options of `lead link`, with its defaults."""

    source = source_field()  # type: ignore[assignment]
    method = Choice(METHODS, required=False)
    error = serializers.FloatField(required=False, help_text="auto: the share of decisions that may be wrong.")
    threshold = serializers.FloatField(required=False, help_text="coupling, lead: an overlap above it is a match.")
    years = serializers.ListField(
        child=serializers.IntegerField(min_value=1000, max_value=9999), min_length=2, max_length=2, required=False
    )
    level = Choice(list(LEVELS), required=False)
    metadata = Choice(get_args(Metadata), required=False)
    sample = serializers.IntegerField(min_value=1, max_value=100_000, required=False)
    enrichment = Choice(get_args(Enrichment), required=False)
    answers = Choice(["token", "generated"], required=False)


class RunFilter(django_filters.FilterSet):  # type: ignore[misc]
    source = django_filters.ChoiceFilter("arguments__source", choices=Source.choices)
    state = django_filters.ChoiceFilter(choices=Job.State.choices)


@extend_schema_view(
    list=extend_schema(description="List runs, newest first."),
    retrieve=extend_schema(description="Get a run and its progress."),
)
class Runs(mixins.ListModelMixin, mixins.RetrieveModelMixin, Resource):
    serializer_class = RunSerializer
    filterset_class = RunFilter
    order = "-pk"

    def get_queryset(self) -> QuerySet[Job]:
        return Job.objects.filter(function=name_of(link)).select_related("run").defer("result")

    @extend_schema(request=NewRunSerializer, responses={202: RunSerializer})
    @applied_once(needs_key=True)
    def create(self, request: Request) -> Response:
        """Start a run.

        A source has one at a time. Poll it until `state` is `done`, `failed` or `cancelled`.
        """
        given: dict[str, Any] = NewRunSerializer.read(request.data)
        source = given.pop("source", "") or default_source()
        job, started = start_unless_under_way(source, read_options(given), self.user.username)
        if not started:
            raise Clash(_("The run with id %d is under way: cancel it or let it end.") % job.pk, "under_way")
        return Response(RunSerializer(job).data, status=202)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    @applied_once()
    def cancel(self, request: Request, pk: str) -> Response:
        """Cancel a run.

        One that has ended stays as it is.
        """
        jobs.cancel(self.get_object())
        return Response(RunSerializer(self.get_object()).data)
