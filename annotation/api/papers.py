from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import Resource
from annotation.api.inputs import LONGEST_TEXT, source_field
from annotation.api.paging import PageQuery
from lead_site.models import Role
from matching.papers.reading import default_source, papers_of


class PaperQuery(PageQuery):
    author_id = serializers.CharField(max_length=LONGEST_TEXT)
    source = source_field()  # type: ignore[assignment]


class PaperSerializer(serializers.Serializer[Any]):
    id = serializers.CharField()
    doi = serializers.CharField(allow_null=True)
    year = serializers.IntegerField(allow_null=True)
    title = serializers.CharField()
    venue = serializers.CharField(allow_null=True)


class Papers(Resource):
    role = Role.VIEWER
    filter_backends = ()
    serializer_class = PaperSerializer

    @extend_schema(parameters=[PaperQuery])
    def list(self, request: Request) -> Response:
        """List a profile's stored papers, newest first.

        The answer `some` of a judgement names papers by these ids.
        """
        asked = self.asked(PaperQuery)
        (papers,) = papers_of(asked.get("source") or default_source(), [asked["author_id"]]).values()
        return self.get_paginated_response(PaperSerializer(self.page_of(papers), many=True).data)
