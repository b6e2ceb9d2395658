"""The OpenAPI schema, and the page that shows it."""

from functools import cache
from importlib.metadata import version
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from rest_framework import exceptions
from rest_framework.request import Request as ApiRequest
from rest_framework.response import Response

from annotation.api.base import Guarded
from lead_site.models import Role
from lead_site.security import Request, requires


@cache
def openapi() -> Any:
    with translation.override("en"):
        schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    schema["info"] = {"title": "LEAD", "version": version("lead")}
    return schema


class OpenApi(Guarded):
    schema = None

    def get(self, request: ApiRequest) -> Response:
        return Response(openapi())


class Missing(Guarded):
    """Answers an unknown address in JSON, where a page or a redirect would only puzzle a program."""

    schema = None

    def initial(self, request: ApiRequest, *args: Any, **kwargs: Any) -> None:
        raise exceptions.NotFound(translation.gettext("There is no such endpoint. Addresses end in a slash."))


@requires(Role.VIEWER)
@require_safe
def page(request: Request) -> HttpResponse:
    return render(request, "api/reference.html")
