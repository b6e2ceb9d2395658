"""Each role, and a stranger, against every page. A URL that has no line in PAGES fails."""

from string import Formatter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from annotation.audits import draw_audit
from annotation.cases import case_for
from annotation.models import Release, Token
from lead_site.models import Role, User
from tests.gold.helpers import HEADER, PAIRS
from tests.invented import academic, author, paper, profile, published_run, store
from tests.office.conftest import REGISTRY, finish, job_at, office, upload  # noqa: F401

STRANGER = "stranger"
RANKS = [STRANGER, *Role.values]
# These take tokens, and tests/api/test_roles.py does for them what this file does for pages.
NO_PAGES = ("api/", "^reconcile/")
# The lowest role that may use an address
PAGES = {
    STRANGER: ["/health/", "/login/", "/language/"],
    Role.VIEWER: [
        "/",
        "/logout/",
        "/password/",
        "/academics/",
        "/academics/{academic}/",
        "/academics/{academic}/papers/{profile}/",
        "/releases/",
        "/releases/{release}/",
        "/releases/compare/",
        "/evaluations/",
        "/evaluations/{evaluation}/",
        "/tokens/",
        "/tokens/{token}/revoke/",
    ],
    Role.CURATOR: [
        "/review/",
        "/review/likely/",
        "/review/next/",
        "/review/undo/",
        "/review/unskip/",
        "/review/{case}/",
        "/review/{case}/skip/",
        "/review/{case}/papers/?profile={profile}",
        "/review/{case}/search/",
        "/academics/questions/",
        "/academics/{academic}/correct/",
    ],
    Role.ADJUDICATOR: [
        "/review/next/?state=disputed",
        "/academics/{academic}/merge/",
        "/academics/{academic}/split/",
        "/quality/",
        "/quality/audits/{audit}/",
        "/quality/audits/{audit}/rejected/",
    ],
    Role.ADMIN: [
        "/imports/",
        "/imports/upload/",
        "/imports/previews/{preview}/",
        "/imports/previews/{preview}/discard/",
        "/imports/{imported}/",
        "/imports/{imported}/rejected/",
        "/imports/harvests/",
        "/imports/harvests/estimate/",
        "/imports/harvests/keys/",
        "/imports/harvests/entitlement/",
        "/imports/harvests/{harvest}/",
        "/runs/",
        "/runs/{run}/",
        "/jobs/{run}/cancel/",
        "/jobs/{run}/resume/",
        "/users/",
        "/users/{user}/password/",
        "/users/{user}/role/",
        "/users/{user}/active/",
        "/users/{user}/delete/",
        "/releases/new/",
        "/releases/import/",
        "/releases/import/{gold}/",
        "/releases/import/{gold}/rejected/",
        "/releases/links/",
        "/releases/{release}/download/",
        "/releases/{release}/evaluation-only/",
        "/evaluations/new/",
        "/evaluations/{evaluation}/cancel/",
        "/quality/share/",
        "/quality/audits/new/",
        "/quality/audits/pairs/",
        "/quality/audits/{audit}/close/",
    ],
}


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        yield from routes(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


def test_every_url_has_an_expectation():
    def route(address):
        ones = {name: 1 for _, name, *_ in Formatter().parse(address) if name}
        return resolve(address.format(**ones).partition("?")[0]).route

    pages = {route for route in routes(get_resolver().url_patterns) if not route.startswith(NO_PAGES)}
    assert pages == {route(address) for addresses in PAGES.values() for address in addresses}


@pytest.fixture
def things(office, colleague):  # noqa: F811
    """One of everything that an address can name."""
    ada, ugo = academic(), academic("Ugo", "Fittizio")
    store([paper(author("1")), paper(author("2", "Ugo", "Fittizio"))])
    published_run((ada, "1", "review"), (ugo, "2", "match"))
    pairs = SimpleUploadedFile("gold.tsv", "\n".join(map("\t".join, [HEADER, *PAIRS])).encode())
    gold = finish(office.post("/releases/import/", {"file": pairs, "name": "first"}))
    release = Release.objects.get().pk
    jobs = {
        "gold": gold,
        "preview": upload(office, ("staff.csv", REGISTRY)),
        "imported": finish(office.post(upload(office, ("staff.csv", REGISTRY)))),
        "harvest": office.post("/imports/harvests/", {"source": "openalex"}).url,
        "run": office.post("/runs/", {"source": "scopus", "method": "auto"}).url,
        "evaluation": office.post("/evaluations/new/", {"release": release, "methods": "coupling"}).url,
    }
    return {name: job_at(address).pk for name, address in jobs.items()} | {
        "academic": ada.uid,
        "case": case_for(ada, "scopus").pk,
        "profile": profile("1").pk,
        "release": release,
        "audit": draw_audit("scopus", 1, 0, "admin").pk,
        "user": colleague.pk,
    }


def answers(client, user, address):
    """To a GET and to an empty POST, neither of which leaves a trace."""
    for method in ("GET", "POST"):
        with transaction.atomic():
            client.cookies.clear()
            if user:
                client.force_login(user)
            response = client.generic(method, address)
            to_login = response.get("Location", "").startswith("/login/?next=")
            yield "log in" if to_login else response.status_code
            transaction.set_rollback(True)


@pytest.mark.parametrize("role", RANKS)
def test_a_role_may_use_its_own_pages_and_no_others(role, things):
    user = None if role == STRANGER else User.objects.create_user("visitor", role=role)
    things["token"] = Token.objects.issue(user or User.objects.first(), "script", "read")[0].pk
    client, wrong = Client(), {}
    for lowest, addresses in PAGES.items():
        for address in addresses:
            get, post = answers(client, user, address.format(**things))
            if RANKS.index(role) >= RANKS.index(lowest):
                as_expected = get in (200, 302, 405) and post in (200, 302, 400, 404, 405) and not get == post == 405
            elif user:
                as_expected = get == 403 and post in (403, 405)
            else:
                as_expected = get == post == "log in"
            if not as_expected:
                wrong[address] = get, post
    assert not wrong
