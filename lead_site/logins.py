"""Logging in, with a limit on guesses that all processes share."""

import secrets
from datetime import timedelta
from ipaddress import IPv6Address, IPv6Network
from math import ceil
from typing import Any

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.contrib.sessions.backends.db import SessionStore
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import ngettext

from lead_site.models import LoginAttempt
from matching.database import exclusively

WINDOW = timedelta(minutes=5)
GUESSES = 5
# For one address at all accounts, and for all addresses at one account.
SHARED_GUESSES = 50
KNOWN_BROWSER = "known_browser"
KNOWN_FOR = timedelta(days=365)


class ThrottledForm(AuthenticationForm):
    request: HttpRequest
    seconds_to_wait = 0

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        limits = _limits(self.request, self.cleaned_data["username"])
        with exclusively("logins"):
            self.seconds_to_wait = _seconds_to_wait(limits)
            if self.seconds_to_wait:
                minutes = ceil(self.seconds_to_wait / 60)
                message = ngettext(
                    "Too many failed logins. Try again in %(minutes)d minute.",
                    "Too many failed logins. Try again in %(minutes)d minutes.",
                    minutes,
                )
                raise ValidationError(message, params={"minutes": minutes})
            # Counted before the password is checked, so that guesses made at once do not slip through together.
            counted = LoginAttempt.objects.bulk_create(LoginAttempt(counter=counter) for counter in limits)
        cleaned = super().clean()
        LoginAttempt.objects.filter(pk__in=[attempt.pk for attempt in counted]).delete()
        return cleaned


class Login(LoginView):
    form_class = ThrottledForm

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        SessionStore.clear_expired()
        response = super().form_valid(form)
        response.set_signed_cookie(
            KNOWN_BROWSER, secrets.token_hex(8), salt=form.cleaned_data["username"], max_age=KNOWN_FOR,
            path=self.request.path, secure=settings.SESSION_COOKIE_SECURE, httponly=True, samesite="Lax",
        )  # fmt: skip
        return response

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.seconds_to_wait:
            response.status_code = 429
            response["Retry-After"] = form.seconds_to_wait
        return response


def _limits(request: HttpRequest, username: str) -> dict[str, int]:
    """The counters that a guess adds to, each with its limit."""
    # A browser in which this user has logged in before is counted alone, so nobody else can lock it out.
    if browser := request.get_signed_cookie(KNOWN_BROWSER, None, salt=username, max_age=KNOWN_FOR):
        limits = {f"browser {browser}": GUESSES}
    else:
        client = _network(request.META.get("REMOTE_ADDR", ""))
        limits = {
            f"pair {client} {username}": GUESSES,
            f"from {client}": SHARED_GUESSES,
            f"to {username}": SHARED_GUESSES,
        }
    # Hashed, since people type their password in the wrong box.
    return {salted_hmac(__name__, name, algorithm="sha256").hexdigest(): limit for name, limit in limits.items()}


def _network(client: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose from."""
    try:
        address = IPv6Address(client)
    except ValueError:
        return client
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))


def _seconds_to_wait(limits: dict[str, int]) -> int:
    """A refused attempt is not counted, so a wait never outlasts the window."""
    start = timezone.now() - WINDOW
    LoginAttempt.objects.filter(at__lte=start).delete()
    latest = LoginAttempt.objects.order_by("-at").values_list("at", flat=True)
    barring = [at for counter, limit in limits.items() for at in latest.filter(counter=counter)[limit - 1 : limit]]
    return ceil((max(barring, default=start) - start).total_seconds())
