import re

import pytest
from django.test import Client

from annotation.api.reference import openapi
from annotation.models import Token
from lead_site.models import Role
from tests.api.conftest import Api, refusal
from tests.conftest import PASSWORD

LEAST_ROLE = {
    "GET academics/": "viewer",
    "GET academics/{ada.uid}/": "viewer",
    "GET candidates/": "viewer",
    "GET papers/?author_id=9001": "viewer",
    "GET judgements/": "viewer",
    "GET judgements/{judgement.pk}/": "viewer",
    "GET releases/": "viewer",
    "GET releases/{release.pk}/": "viewer",
    "GET releases/{release.pk}/labels/": "viewer",
    "GET releases/{release.pk}/compare/{release.pk}/": "viewer",
    "GET cases/": "curator",
    "GET cases/{case.pk}/": "curator",
    "POST cases/next/": "curator",
    "POST cases/{case.pk}/skip/": "curator",
    "POST judgements/": "curator",
    "POST judgements/{judgement.pk}/undo/": "adjudicator",  # It is a colleague's.
    "GET runs/": "admin",
    "GET runs/{run.job_id}/": "admin",
    "POST runs/": "admin",
    "POST runs/{run.job_id}/cancel/": "admin",
    "POST releases/": "admin",
    "GET releases/{release.pk}/download/": "admin",
    "GET links/": "admin",
}


def statuses(client, world):
    bodies = {"judgements/": {"academic": world.ada.uid, "outcome": "cannot_tell"}, "releases/": {"name": "v2"}}
    found = {}
    for number, endpoint in enumerate(LEAST_ROLE):
        method, address = endpoint.format(**vars(world)).split()
        if method == "GET":
            response = client.get(f"/api/{address}")
        else:
            key = {"Idempotency-Key": str(number)}
            response = client.post(f"/api/{address}", bodies.get(address, {}), "application/json", headers=key)
        found[endpoint] = 200 if response.status_code // 100 == 2 else response.status_code
    return found


def test_the_table_holds_every_endpoint():
    offered = [f"{method.upper()} {path[5:]}" for path, methods in openapi()["paths"].items() for method in methods]
    assert len(offered) == len(LEAST_ROLE)
    assert {re.sub(r"\{.*?\}", "", each) for each in offered} == {
        re.sub(r"\{.*?\}|\?.*", "", each) for each in LEAST_ROLE
    }


@pytest.mark.parametrize("role", Role.values)
def test_a_token_can_do_what_its_users_present_role_can(world, admin, role):
    api = Api(admin)
    admin.role = role
    admin.save()
    rank = Role.values.index
    assert statuses(api, world) == {
        each: 200 if rank(role) >= rank(least) else 403 for each, least in LEAST_ROLE.items()
    }


def test_a_read_only_token_writes_nothing(world, admin):
    assert statuses(Api(admin, "read"), world) == {each: 200 if "GET" in each else 403 for each in LEAST_ROLE}


def test_strangers_and_dead_tokens_get_nothing(world, admin, curator):
    revoked, of_a_closed_account = Api(admin), Api(curator)
    Token.objects.filter(pk=revoked.token.pk).revoke()
    curator.is_active = False
    curator.save()
    made_up = Client(headers={"Authorization": "Bearer lead_é"})
    for client in (Client(), made_up, revoked, of_a_closed_account, Api(admin, "reconcile")):
        assert set(statuses(client, world).values()) == {401}
        assert client.get("/api/schema/").status_code == 401


def test_a_token_opens_no_page(admin):
    assert Api(admin).get("/tokens/").url.startswith("/login/")


def test_a_login_can_read_but_writes_only_with_its_csrf_token(world, curator):
    browser = Client(enforce_csrf_checks=True)
    browser.login(username=curator.username, password=PASSWORD)
    assert browser.get("/api/cases/").status_code == 200
    assert browser.post("/api/cases/next/", {}, "application/json").status_code == 403


def test_past_the_rate_a_token_is_told_how_long_to_wait_and_others_go_on(viewer, settings):
    settings.LEAD_REQUESTS_PER_MINUTE = 2
    api = Api(viewer)
    *_, last = answers = [api.get("/api/releases/") for _ in range(3)]
    assert [each.status_code for each in answers] == [200, 200, 429] and int(last["Retry-After"]) <= 60
    assert refusal(last) == (429, "throttled") and Api(viewer).read("releases")
