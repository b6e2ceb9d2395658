from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation.blinding import hidden_from, hidden_profiles
from annotation.gold.comparing import compare
from annotation.gold.labels import labels_between
from annotation.gold.releases import freeze, keep_for_evaluation
from annotation.models import Answer, JudgedPair, Release
from annotation.views.gold.forms import CompareForm, ReleaseForm
from annotation.views.paging import page_of
from lead_site.models import Role, User
from lead_site.security import Request, requires
from matching.errors import Refused
from matching.models import Source
from matching.papers.reading import default_source, paper_counts


@requires(Role.VIEWER)
@require_safe
def listing(request: Request) -> HttpResponse:
    releases = Release.objects.select_related("parent", "evaluation_mark").order_by("-pk")
    shown = releases.only("name", "size", "sha256", "imported", "created_at", "parent__name", "evaluation_mark")
    page = page_of(request, shown)
    context = {
        "page": page,
        "compare": CompareForm(initial=dict(zip(("second", "first"), page, strict=False))),
        "sources": [Source(source) for source in sorted(paper_counts()) or [default_source()]],
    }
    return render(request, "gold/releases.html", context)


@requires(Role.VIEWER)
@require_safe
def detail(request: Request, pk: int) -> HttpResponse:
    release = get_object_or_404(Release, pk=pk)
    overridden = request.GET.get("show") == "overrides"
    rows: Sequence[Any] = release.overrides if overridden else range(release.size)
    page = page_of(request, rows)
    labels = [] if overridden else labels_between(release, page.start_index(), page.end_index())
    shown = [row["AUID"] for row in page] if overridden else [label.author_id for label in labels]
    summary = release.summary
    context = {
        "release": release,
        "overridden": overridden,
        "page": page,
        "labels": labels,
        "hidden": _hidden(request.user, shown),
        "areas": sorted(summary["areas"].items()),
        "hows": [(name, summary["how"][how]) for how, name in JudgedPair.How.choices if how in summary["how"]],
        "answers": Answer.Value.choices,
        "ways": JudgedPair.How.choices,
    }
    return render(request, "gold/release.html", context)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def new(request: Request) -> HttpResponse:
    form = ReleaseForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        parent, held_out = form.cleaned_data["parent"], form.cleaned_data["evaluation_only"]
        try:
            release = freeze(form.about(), parent, evaluation_only=held_out, by=request.user.username)
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("The release is frozen."))
            return redirect("release", release.pk)
    counts = {
        "settled": JudgedPair.objects.filter(status=JudgedPair.Status.SETTLED).count(),
        "disputed": JudgedPair.objects.filter(status=JudgedPair.Status.DISPUTED).count(),
    }
    return render(request, "gold/new_release.html", {"form": form, **counts})


@requires(Role.ADMIN)
@require_POST
def mark(request: Request, pk: int) -> HttpResponse:
    keep_for_evaluation(get_object_or_404(Release, pk=pk))
    messages.success(request, _("From the next run on, nothing is learned from these pairs."))
    return redirect("release", pk)


@requires(Role.VIEWER)
@require_safe
def comparison(request: Request) -> HttpResponse:
    form = CompareForm(request.GET or None)
    context: dict[str, object] = {"form": form, "answers": Answer.Value.choices}
    if form.is_valid():
        found = compare(form.cleaned_data["first"], form.cleaned_data["second"])
        page = page_of(request, found.differences)
        rows = [difference.as_json() for difference in page]
        hidden = _hidden(request.user, [row["AUID"] for row in rows])
        context |= {"counts": found.counts(), "page": page, "rows": rows, "hidden": hidden}
    return render(request, "gold/compare.html", context)


def _hidden(user: User, author_ids: list[str]) -> set[str]:
    """Those that this user may yet be asked about blind."""
    profiles = hidden_profiles(hidden_from(user)).filter(source__in=Source.values, author_id__in=author_ids)
    return set(profiles.values_list("author_id", flat=True))
