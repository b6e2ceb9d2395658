"""Pages that continue from a row and not from a count: a late one is as quick as the first, and none skips a row."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from annotation.api.inputs import Strict

DEFAULT_LIMIT, MAX_LIMIT = 50, 200


class PageQuery(Strict):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_LIMIT, default=DEFAULT_LIMIT)
    cursor = serializers.IntegerField(min_value=0, max_value=2**53, required=False, help_text="As given in `next`.")


class Pages(BasePagination):
    next: str | None = None

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        asked, column = self._read(request), view.order.lstrip("-")
        rows: QuerySet[Any] = queryset.order_by(view.order)
        if "cursor" in asked:
            rows = rows.filter(**{f"{column}__{'gt' if column == view.order else 'lt'}": asked["cursor"]})
        page = list(rows[: asked["limit"] + 1])
        if len(page) > asked["limit"]:
            page.pop()
            self._continue(request, getattr(page[-1], column))
        return page

    def paginate_list(self, items: Sequence[Any], request: Request) -> Sequence[Any]:
        asked = self._read(request)
        start = asked.get("cursor", 0)
        if (end := start + asked["limit"]) < len(items):
            self._continue(request, end)
        return items[start:end]

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.next, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        properties = {
            "blind_cases": {"type": "integer", "description": "How many cases' answers are being kept from you."},
            "next": {"type": "string", "nullable": True, "description": "The next page's address; null on the last."},
            "results": schema,
        }
        return {"type": "object", "required": list(properties), "properties": properties}

    def _read(self, request: Request) -> dict[str, Any]:
        given = request.query_params
        return PageQuery.read({name: given[name] for name in ("limit", "cursor") if name in given})

    def _continue(self, request: Request, cursor: int) -> None:
        self.next = replace_query_param(request.build_absolute_uri(), "cursor", cursor)
