"""Accounts and their roles."""

from collections.abc import Callable

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from annotation.models import Token
from annotation.queue import release_claims
from annotation.views.office.forms import UserForm
from annotation.views.paging import page_of
from lead_site import accounts
from lead_site.models import Role, User
from lead_site.security import Request, requires
from matching.errors import Refused


@requires(Role.ADMIN)
@never_cache
@require_http_methods(["GET", "POST"])
def listing(request: Request) -> HttpResponse:
    form = UserForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return _hand_over(request, accounts.add_user(**form.cleaned_data))
        except Refused as refusal:
            form.add_error("username", str(refusal))
    page = page_of(request, User.objects.order_by("-is_active", Lower("username")))
    return render(request, "office/users.html", {"form": form, "page": page, "roles": Role.choices})


@requires(Role.ADMIN)
@never_cache
@require_POST
def reset_password(request: Request, pk: int) -> HttpResponse:
    account = get_object_or_404(User, pk=pk)
    Token.objects.filter(user=account).revoke()  # Whoever knew the old password could have made some.
    return _hand_over(request, account)


def _hand_over(request: Request, account: User) -> HttpResponse:
    """The password is in this response alone: a message would pass through a cookie."""
    password = accounts.new_password(account)
    if account == request.user:
        update_session_auth_hash(request, account)
    return render(request, "office/password.html", {"account": account, "password": password})


@requires(Role.ADMIN)
@require_POST
def set_role(request: Request, pk: int) -> HttpResponse:
    role = request.POST.get("role", "")
    return _change(request, pk, lambda account: accounts.set_role(account, role), _("The role of %s is changed."))


@requires(Role.ADMIN)
@require_POST
def set_active(request: Request, pk: int) -> HttpResponse:
    active = "activate" in request.POST
    done = _("%s can log in again.") if active else _("%s can no longer log in.")
    return _change(request, pk, lambda account: accounts.set_active(account, active), done)


@requires(Role.ADMIN)
@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    return _change(request, pk, accounts.delete_user, _("%s is deleted. Their judgements stay, under that name."))


def _change(request: Request, pk: int, change: Callable[[User], None], done: str) -> HttpResponse:
    account = get_object_or_404(User, pk=pk)
    try:
        change(account)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("users")
    if account.pk and not (account.is_active and account.is_curator):
        release_claims(account)
    messages.success(request, done % account.username)
    return redirect("dashboard" if pk == request.user.pk else "users")
