"""Who may see a page, and what a page may load."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django_htmx.middleware import HtmxDetails

from lead_site.models import Role, User

P = ParamSpec("P")
POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"


class Request(HttpRequest):
    """A request that has passed the login."""

    user: User
    htmx: HtmxDetails


def requires(role: Role) -> Callable[[Callable[Concatenate[Request, P], HttpResponseBase]], Callable[..., Any]]:
    """Opens a view to a role and to those above it."""

    def decorate(view: Callable[Concatenate[Request, P], HttpResponseBase]) -> Callable[..., Any]:
        @wraps(view)
        def guarded(request: Request, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
            if not request.user.acts_as(role):
                raise PermissionDenied
            return view(request, *args, **kwargs)

        return guarded

    return decorate


def content_security_policy(
    get_response: Callable[[HttpRequest], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        if request.path_info.startswith("/reconcile/"):  # The address holds a token, also on an error page.
            response["Referrer-Policy"] = "no-referrer"
        return response

    return middleware
