from typing import Any

import django_filters
from django.db.models import Exists, F, OuterRef, Prefetch, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import mixins, serializers

from annotation.api.base import Resource
from annotation.api.blindness import Veil
from annotation.api.inputs import Code, Text, University, area_filter, flag_filter
from annotation.dossier.academics import search_academics
from annotation.models import Case
from lead_site.models import Role
from matching.models import Academic, Link, Position
from matching.registry.universities import university_name

PLACE = ["role", "university", "department", "field", "discipline"]


class PositionSerializer(serializers.ModelSerializer[Position]):
    class Meta:
        model = Position
        fields = ["year", *PLACE, "second_university"]


class ProfileNamed(serializers.Serializer[Any]):
    author_id = serializers.CharField(source="profile.author_id")


class LinkSerializer(ProfileNamed):
    source = serializers.CharField(source="profile.source")  # type: ignore[assignment]
    origin = serializers.ChoiceField(Link.Origin.choices)
    probability = serializers.FloatField(allow_null=True, help_text="Only a run gives one.")
    whole = serializers.BooleanField(help_text="If not, only `papers` are the academic's.")
    papers = serializers.ListField(child=serializers.CharField())


class CaseStateSerializer(serializers.ModelSerializer[Case]):
    class Meta:
        model = Case
        fields = ["id", "source", "state", "reason", "outcome"]


class PersonSerializer(serializers.ModelSerializer[Academic]):
    id = serializers.CharField(source="uid", help_text="Permanent.")
    university_name = serializers.SerializerMethodField()

    class Meta:
        model = Academic
        fields = ["id", "given", "surname", "orcid", "area", *PLACE, "university_name"]

    def get_university_name(self, academic: Academic) -> str:
        return university_name(academic.university)


class AcademicSerializer(PersonSerializer):
    merged_into = serializers.SlugRelatedField[Academic](slug_field="uid", read_only=True, allow_null=True)
    positions = PositionSerializer(many=True)
    links = LinkSerializer(many=True)
    cases = CaseStateSerializer(many=True)
    blind = serializers.BooleanField(help_text="You may have to judge them blind, so links and cases are left out.")

    class Meta(PersonSerializer.Meta):
        fields = [*PersonSerializer.Meta.fields, "merged_into", "positions", "links", "cases", "blind"]


class AcademicFilter(django_filters.FilterSet):  # type: ignore[misc]
    q = Text(method="search", help_text="Parts of a name in any order, an id of LEAD's, an author id or an ORCID iD.")
    university = University("university")
    area = area_filter("area")
    field = Code(help_text="Such as 09/E3.")
    discipline = Code(help_text="Such as ING-INF/01.")
    linked = flag_filter(method="with_links", help_text="Whether they have a profile in any source.")

    @property
    def veil(self) -> Veil:
        return Veil(self.request.user)

    def search(self, academics: QuerySet[Academic], name: str, query: str) -> QuerySet[Academic]:
        return search_academics(academics, query, Link.objects.exclude(self.veil.over()))

    def with_links(self, academics: QuerySet[Academic], name: str, linked: str) -> QuerySet[Academic]:
        has_link = Exists(Link.objects.filter(academic=OuterRef("pk")))
        return academics.filter(has_link if linked == "true" else ~has_link).exclude(self.veil.over("pk"))


@extend_schema_view(
    list=extend_schema(description="List academics, with their positions and links."),
    retrieve=extend_schema(description="Get an academic.\nOne who was merged into another has `merged_into`."),
)
class Academics(mixins.ListModelMixin, mixins.RetrieveModelMixin, Resource):
    role = Role.VIEWER
    serializer_class = AcademicSerializer
    filterset_class = AcademicFilter
    lookup_field, lookup_url_kwarg, lookup_value_regex = "uid", "id", "[a-z0-9]{1,16}"

    def get_queryset(self) -> QuerySet[Academic]:
        academics = Academic.objects.present() if self.action == "list" else Academic.objects.all()
        positions = Position.objects.only("academic", *PositionSerializer.Meta.fields)
        return academics.annotate(blind=Exists(self.veil.cases.filter(academic=OuterRef("pk")))).prefetch_related(
            Prefetch("positions", positions.order_by(F("year").desc(nulls_last=True), "pk")),
            Prefetch("links", Link.objects.exclude(self.veil.over()).select_related("profile").order_by("pk")),
            Prefetch("cases", Case.objects.exclude(self.veil.over()).order_by("pk")),
        )
