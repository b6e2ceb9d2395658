"""The service's addresses. OpenRefine sends no credentials, so each one holds the token."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef
from django.http import HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _
from rest_framework import authentication, exceptions, parsers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api.base import Guarded
from annotation.api.inputs import Strict
from annotation.api.reconciling import protocol
from annotation.api.reconciling.matches import links_to, offered_links
from annotation.dossier.academics import search_academics
from annotation.dossier.summaries import summaries_of
from annotation.models import Token
from annotation.views.parameters import text
from lead_site.models import User
from matching.models import Academic

SUGGESTIONS = 10
HEADERS = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "*"}
# Any page may frame a preview: only the token's holders know its address, and it has nothing to click.
PREVIEW_POLICY = "default-src 'none'; style-src 'self'; base-uri 'none'; form-action 'none'"


class TokenInPath(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token]:
        secret = (request.parser_context or {})["kwargs"]["secret"]
        token = Token.objects.filter(kind=Token.Kind.RECONCILE).use(secret)
        if token is None or not token.user.is_admin:
            raise exceptions.AuthenticationFailed(_("This address is unknown or revoked. Ask an admin for a new one."))
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Token"


class Service(Guarded):
    schema = None
    authentication_classes: Sequence[Any] = (TokenInPath,)
    parser_classes: Sequence[Any] = (parsers.FormParser, parsers.MultiPartParser)

    @property
    def default_response_headers(self) -> dict[str, str]:
        return super().default_response_headers | HEADERS

    def options(self, request: Any, *args: Any, **kwargs: Any) -> Response:
        return Response(status=204)

    def text(self, name: str) -> str:
        return text(self.request.query_params, name)


class Root(Service):
    def get(self, request: Request, secret: str, source: str) -> Response:
        given = request.query_params.dict() | request.POST.dict()
        if "queries" in given:
            return Response(protocol.answer_queries(source, str(given["queries"])))
        if "extend" in given:
            return Response(protocol.extend(source, str(given["extend"])))
        return Response(
            protocol.manifest(source, request.build_absolute_uri(reverse("reconcile", args=[secret, source])))
        )

    post = get


class SuggestQuery(Strict):
    cursor = serializers.IntegerField(min_value=0, max_value=1000)


class Suggest(Service):
    def get(self, request: Request, secret: str, source: str, kind: str) -> Response:
        prefix, start = self.text("prefix"), SuggestQuery.read({"cursor": self.text("cursor") or 0})["cursor"]
        if kind == "entity":
            links = offered_links(source)
            people = search_academics(Academic.objects.all() if prefix else Academic.objects.none(), prefix, links)
            people = people.filter(Exists(links.filter(academic=OuterRef("pk"))))
            places = {pk: place for place, pk in enumerate(people.values_list("pk", flat=True)[: start + SUGGESTIONS])}
            theirs = sorted(links.filter(academic__in=places), key=lambda link: (places[link.academic_id], link.pk))
            found = [protocol.entity(link) for link in theirs[start : start + SUGGESTIONS]]
        else:
            known = [protocol.AUTHOR] if kind == "type" else map(protocol.named, protocol.COLUMNS)
            found = [each for each in known if prefix.lower() in " ".join(each.values()).lower()][start:]
        return Response({"result": found})


class Properties(Service):
    def get(self, request: Request, secret: str, source: str) -> Response:
        return Response({"type": protocol.AUTHOR["id"], "properties": list(map(protocol.named, protocol.COLUMNS))})


class Preview(Service):
    def get(self, request: Request, secret: str, source: str) -> HttpResponseBase:
        author_id = self.text("id")
        links = list(links_to(source, [author_id]))
        summary = summaries_of(source, [author_id])[author_id] if links else None
        page = render_to_string("api/preview.html", {"links": links, "summary": summary})
        response = HttpResponse(page, status=200 if links else 404, headers={"Content-Security-Policy": PREVIEW_POLICY})
        response.xframe_options_exempt = True
        return response


class Missing(Service):
    """Answers an unknown address in JSON, which OpenRefine can show."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        raise exceptions.NotFound(_("Use the whole address that was shown with the token."))
