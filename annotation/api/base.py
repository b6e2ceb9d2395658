"""What every endpoint shares: who is asking, what they may do, and how much."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

from django.conf import settings
from django.utils.translation import gettext as _
from django_filters.rest_framework import DjangoFilterBackend
from rest_framework import authentication, exceptions, renderers, views, viewsets
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import SimpleRateThrottle

from annotation.api.blindness import Veil
from annotation.api.errors import TooLarge, answer_error
from annotation.api.inputs import Json, Strict
from annotation.api.paging import PageQuery, Pages
from annotation.models import Token
from lead_site.models import Role, User

MAX_BODY_BYTES = 1 << 20
NUMBER = "[0-9]{1,18}"
T = TypeVar("T")


class Bearer(authentication.BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            return None
        token = Token.objects.exclude(kind=Token.Kind.RECONCILE).use(secret.strip())
        if token is None:
            raise exceptions.AuthenticationFailed(_("This token is unknown, revoked, or only for OpenRefine."))
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class Throttle(SimpleRateThrottle):
    def get_rate(self) -> str:
        return f"{settings.LEAD_REQUESTS_PER_MINUTE}/minute"

    def get_cache_key(self, request: Request, view: views.APIView) -> str:
        return f"requests:{request.user.pk}:{request.auth.pk if isinstance(request.auth, Token) else ''}"


class Unnegotiated(DefaultContentNegotiation):
    """Errors are JSON whatever was asked for, and `format` is left to downloads."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class Guarded(views.APIView):
    authentication_classes: Sequence[Any] = (Bearer, authentication.SessionAuthentication)
    throttle_classes = (Throttle,)
    parser_classes: Sequence[Any] = (Json,)
    renderer_classes: Sequence[Any] = (renderers.JSONRenderer,)
    content_negotiation_class = Unnegotiated
    metadata_class = None

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.headers["Cache-Control"] = "no-store"
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > MAX_BODY_BYTES:
            raise TooLarge(_("The body is larger than 1 MB."))
        super().initial(request, *args, **kwargs)

    def check_permissions(self, request: Request) -> None:
        if not request.user.is_authenticated:
            raise exceptions.NotAuthenticated

    def get_exception_handler(self) -> Any:
        return answer_error


class Filters(DjangoFilterBackend):  # type: ignore[misc]
    def filter_queryset(self, request: Request, queryset: T, view: "Resource") -> T:
        return cast(T, super().filter_queryset(request, queryset, view)) if view.action == "list" else queryset


class Resource(Guarded, viewsets.GenericViewSet[Any]):
    """`role` is the least that may call it; an action can name another."""

    role = Role.ADMIN
    pagination_class = Pages
    filter_backends: Sequence[Any] = (Filters,)
    filterset_class: Any = None
    lookup_value_regex = NUMBER
    order = "pk"  # of a list: one unique column of integers

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @cached_property
    def veil(self) -> Veil:
        return Veil(self.user if self.request.user.is_authenticated else None)  # Nobody asks while the schema is made.

    def needs(self) -> Role:
        return self.role

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if not self.user.acts_as(self.needs()):
            raise exceptions.PermissionDenied(_("This needs the role “%s”.") % self.needs().label)
        if request.method not in SAFE_METHODS and getattr(request.auth, "kind", None) == Token.Kind.READ:
            raise exceptions.PermissionDenied(_("This token is read-only."), "read_only")

    def filter_queryset(self, queryset: Any) -> Any:
        if self.action == "list":
            self.asked(PageQuery, also=tuple(self.filterset_class.base_filters))
        return super().filter_queryset(queryset)

    def asked(self, query: type[Strict], also: Sequence[str] = ()) -> dict[str, Any]:
        """The address's parameters, other than those in `also`."""
        given = self.request.query_params
        if repeated := [name for name, values in given.lists() if len(values) > 1]:
            raise exceptions.ValidationError({name: [_("Give it once.")] for name in repeated})
        return query.read({name: value for name, value in given.items() if name not in also})

    def get_paginated_response(self, data: Any) -> Response:
        response = super().get_paginated_response(data)
        response.data = {"blind_cases": self.veil.cases.count(), **response.data}
        return response

    def page_of(self, items: Sequence[T]) -> Sequence[T]:
        return cast(Pages, self.paginator).paginate_list(items, self.request)
