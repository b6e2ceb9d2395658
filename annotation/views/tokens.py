"""The page on which tokens are issued and revoked."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from annotation.models import Token
from lead_site.models import Role, User
from lead_site.security import Request, requires
from matching.models import Source
from matching.papers.reading import default_source, paper_counts

Kind = Token.Kind
MOST_TOKENS = 50
KINDS = [
    (Kind.READ, Role.VIEWER, _("Read only: what you can see")),
    (Kind.WRITE, Role.CURATOR, _("Read and write: what you can do")),
    (Kind.RECONCILE, Role.ADMIN, _("OpenRefine: names to profiles, and nothing else")),
]


class TokenForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=80, help_text=_("What will use it, such as “nightly export”."))
    kind = forms.ChoiceField(label=_("Access"), widget=forms.RadioSelect, initial=Kind.READ)

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data)
        self.held = user.tokens.live()
        self.fields["kind"].choices = [(kind, words) for kind, role, words in KINDS if user.acts_as(role)]  # type: ignore[attr-defined]

    def clean_name(self) -> str:
        # This also keeps a reload of the page from issuing a second token.
        if self.held.filter(name=self.cleaned_data["name"]).exists():
            raise forms.ValidationError(_("You already have a token of this name."))
        if self.held.count() >= MOST_TOKENS:
            raise forms.ValidationError(_("You have %d tokens: revoke one first.") % MOST_TOKENS)
        return str(self.cleaned_data["name"])


@requires(Role.VIEWER)
@require_http_methods(["GET", "POST"])
@never_cache
def tokens(request: Request) -> HttpResponse:
    form = TokenForm(request.user, request.POST if request.method == "POST" else None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        issued, secret = Token.objects.issue(request.user, **form.cleaned_data)
        services = [
            (Source(source).label, request.build_absolute_uri(reverse("reconcile", args=[secret, source])))
            for source in sorted(paper_counts()) or [default_source()]
        ]
        example = request.build_absolute_uri(reverse("api:academics-list"))
        context = {"form": TokenForm(request.user), "issued": issued, "secret": secret}
        context |= {"services": services, "example": example}
    live = _within_reach(request.user).filter(revoked_at=None).select_related("user").order_by("-pk")
    return render(request, "api/tokens.html", context | {"tokens": live})


@requires(Role.VIEWER)
@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(_within_reach(request.user), pk=pk)
    Token.objects.filter(pk=pk).revoke()
    messages.success(request, _("The token “%s” no longer works.") % token.name)
    return redirect("tokens")


def _within_reach(user: User) -> QuerySet[Token]:
    return Token.objects.all() if user.is_admin else Token.objects.filter(user=user)
