from collections.abc import Sequence
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from annotation.api.base import Resource
from annotation.api.inputs import Choice, Strict, source_field
from annotation.gold.exports import MEDIA_TYPES
from annotation.gold.links import LinkTable
from annotation.views.attachments import attachment
from matching.papers.reading import default_source
from matching.spreadsheets import TABLE_FORMATS


def format_field(extensions: Sequence[str]) -> Choice:
    return Choice([extension[1:] for extension in extensions], default="tsv")


def file_responses(extensions: Sequence[str]) -> dict[Any, Any]:
    return {(200, MEDIA_TYPES[extension].partition(";")[0]): bytes for extension in extensions}


class LinkQuery(Strict):
    format = format_field(TABLE_FORMATS)
    source = source_field()  # type: ignore[assignment]


class Links(Resource):
    pagination_class = None  # type: ignore[assignment]

    @extend_schema(parameters=[LinkQuery], responses=file_responses(TABLE_FORMATS))
    def download(self, request: Request) -> HttpResponseBase:
        """Download every academic with their present links.

        The same bytes as `lead export_links` writes.
        """
        asked = self.asked(LinkQuery)
        self.veil.refuse_while_judging()
        source, extension = asked.get("source") or default_source(), "." + asked["format"]
        return attachment(f"links-{source}", extension, LinkTable(source).content(extension))
