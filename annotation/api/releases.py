"""Releases can be made and read. No endpoint changes or deletes one."""

from collections.abc import Callable
from typing import Any

import django_filters
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import NUMBER, Resource
from annotation.api.downloads import file_responses, format_field
from annotation.api.errors import Clash
from annotation.api.inputs import LONGEST_TEXT, Choice, Strict, Text
from annotation.api.paging import PageQuery
from annotation.api.retries import applied_once
from annotation.blinding import hidden_profiles
from annotation.gold.comparing import compare
from annotation.gold.exports import FORMATS, release_bytes
from annotation.gold.labels import ANSWERS, Label
from annotation.gold.package import file_stem
from annotation.gold.releases import NAME_LENGTH, About, find_release, prepare
from annotation.models import Release
from annotation.views.attachments import attachment
from lead_site.models import Role


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    extends = serializers.CharField(source="parent.name", allow_null=True)
    labels = serializers.IntegerField(source="size")
    creators = serializers.ListField(child=serializers.CharField())
    summary = serializers.DictField()
    evaluation_only = serializers.BooleanField()

    class Meta:
        model = Release
        fields = ["id", "name", "extends", "labels", "sha256", "notes", "licence", "creators", "citation"]
        fields += ["imported", "evaluation_only", "created_at", "summary"]


class NewReleaseSerializer(Strict):
    name = serializers.CharField(max_length=NAME_LENGTH)
    extends = serializers.CharField(max_length=NAME_LENGTH, required=False, help_text="Another release's name.")
    notes = serializers.CharField(allow_blank=True, required=False)
    licence = serializers.CharField(allow_blank=True, required=False, help_text="An SPDX id, such as CC-BY-4.0.")
    creators = serializers.ListField(child=serializers.CharField(), max_length=500, required=False)
    citation = serializers.CharField(allow_blank=True, required=False)
    evaluation_only = serializers.BooleanField(default=False, help_text="Runs will never learn from its pairs.")


class PairSerializer(serializers.Serializer[Any]):
    """Named as the columns of an export are."""

    id = serializers.CharField(source="number", help_text="The academic's, within the release.")
    name = serializers.CharField(source="given")
    surname = serializers.CharField()
    RF = serializers.CharField(source="field")
    AD = serializers.CharField(source="discipline")
    university = serializers.CharField()
    AUID = serializers.CharField(source="author_id")
    source = serializers.CharField()  # type: ignore[assignment]


class LabelSerializer(PairSerializer):
    answer = serializers.CharField(help_text="yes, no, mixed or some.")
    papers = serializers.ListField(source="paper_ids", child=serializers.CharField())
    how = serializers.CharField()
    decided_by = serializers.CharField(help_text="Pseudonyms, separated by semicolons.")
    decided_at = serializers.CharField()
    machine_in_view = serializers.BooleanField(allow_null=True)
    uid = serializers.CharField(help_text="The academic's permanent id, where a judgement gave one.")


class DifferenceSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text="changed, removed or added.")
    before = LabelSerializer(allow_null=True)
    after = LabelSerializer(allow_null=True)


class ComparisonSerializer(serializers.Serializer[Any]):
    blind_cases = serializers.IntegerField()
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="unchanged, changed, removed, added.")
    next = serializers.CharField(allow_null=True)
    results = DifferenceSerializer(many=True)


class LabelQuery(PageQuery):
    answer = Choice(ANSWERS, required=False)
    uid = serializers.CharField(max_length=LONGEST_TEXT, required=False)
    author_id = serializers.CharField(max_length=LONGEST_TEXT, required=False)


class DownloadQuery(Strict):
    format = format_field(FORMATS)
    names = Choice(["pseudonyms", "real"], default="pseudonyms", help_text="How curators are named.")


class ReleaseFilter(django_filters.FilterSet):  # type: ignore[misc]
    name = Text()


@extend_schema_view(
    list=extend_schema(description="List releases, newest first."), retrieve=extend_schema(description="Get a release.")
)
class Releases(mixins.ListModelMixin, mixins.RetrieveModelMixin, Resource):
    serializer_class = ReleaseSerializer
    filterset_class = ReleaseFilter
    order = "-pk"

    def needs(self) -> Role:
        return Role.ADMIN if self.action in ("create", "download") else Role.VIEWER

    def get_queryset(self) -> QuerySet[Release]:
        long = ("overrides", "datasheet", "parent__overrides", "parent__datasheet")
        return Release.objects.select_related("parent", "evaluation_mark").defer(*long)

    @extend_schema(request=NewReleaseSerializer, responses={201: ReleaseSerializer})
    @applied_once(slow=True)
    def create(self, request: Request) -> Callable[[], Response]:
        """Freeze the present verdicts as a release."""
        given = NewReleaseSerializer.read(request.data)
        parent = find_release(given.pop("extends")) if "extends" in given else None
        held_out = given.pop("evaluation_only")
        if Release.objects.filter(name=given["name"]).exists():
            raise Clash(_("A release of this name exists, and cannot be changed."), "exists")
        new = prepare(About(**given), parent, self.user.username)
        return lambda: Response(ReleaseSerializer(new.store(evaluation_only=held_out)).data, status=201)

    @extend_schema(parameters=[LabelQuery], responses=LabelSerializer(many=True), filters=False)
    @action(detail=True, order="position")
    def labels(self, request: Request, pk: str) -> Response:
        """List a release's labels."""
        filters = {name: value for name, value in self.asked(LabelQuery).items() if name in Label._fields}
        rows = self.get_object().labels.filter(**filters).exclude(self.veil.over_labels())
        page = self.paginate_queryset(rows.values_list(*Label._fields, "position", named=True)) or ()
        return self.get_paginated_response(LabelSerializer([Label._make(row[:-1]) for row in page], many=True).data)

    @extend_schema(parameters=[PageQuery], responses=ComparisonSerializer)
    @action(detail=True, url_path=f"compare/(?P<other>{NUMBER})")
    def compare(self, request: Request, pk: str, other: str) -> Response:
        """List what was changed, removed and added between this release and another."""
        self.asked(PageQuery)
        first, second = self.get_object(), get_object_or_404(self.get_queryset(), pk=other)
        found = compare(first, second)
        hidden = set(hidden_profiles(self.veil.cases).values_list("author_id", flat=True))
        shown = [pair for pair in found.differences if not any(label and label.author_id in hidden for label in pair)]
        response = self.get_paginated_response(DifferenceSerializer(self.page_of(shown), many=True).data)
        response.data = {"counts": found.counts(), **response.data}
        return response

    @extend_schema(parameters=[DownloadQuery], responses=file_responses(FORMATS))
    @action(detail=True)
    def download(self, request: Request, pk: str) -> HttpResponseBase:
        """Download a release.

        The same bytes as `lead export_gold` writes.
        """
        asked, release = self.asked(DownloadQuery), self.get_object()
        self.veil.refuse_while_judging()
        extension = "." + asked["format"]
        content = release_bytes(release, extension, real_names=asked["names"] == "real")
        return attachment(file_stem(release), extension, content)
