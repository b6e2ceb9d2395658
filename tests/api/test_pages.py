import re

import pytest
from django.test import Client

from annotation.models import Token
from tests.api.conftest import Api
from tests.workspace.browsing import serious_findings


def issue(client, name, kind):
    return client.post("/tokens/", {"name": name, "kind": kind})


def test_a_token_is_shown_once_stored_as_a_hash_and_can_be_revoked(client, curator):
    client.force_login(curator)
    page = issue(client, "nightly", "read")
    secret = re.search(r"lead_[0-9a-f]+", page.text)[0]
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert script.get("/api/cases/").status_code == 200 and "no-store" in page["Cache-Control"]
    assert secret[5:-4] not in client.get("/tokens/").text + str(list(Token.objects.values()))
    assert "already have" in issue(client, "nightly", "read").text
    client.post(f"/tokens/{Token.objects.get().pk}/revoke/")
    assert script.get("/api/cases/").status_code == 401


def test_only_an_admin_opens_openrefine_or_reaches_others_tokens(client, admin, adjudicator, curator):
    revoke = f"/tokens/{Api(curator).token.pk}/revoke/"
    client.force_login(adjudicator)
    assert "lead_" not in issue(client, "refine", "reconcile").text
    assert not client.get("/tokens/").context["tokens"]
    assert client.post(revoke).status_code == 404
    client.force_login(admin)
    address = re.search(r"/reconcile/\w+/scopus", issue(client, "refine", "reconcile").text)[0]
    assert Client().get(address).json()["versions"] == ["0.2"]
    client.post(revoke)
    assert not curator.tokens.live()


@pytest.mark.browser
def test_the_pages_work_under_the_csp_with_nothing_from_elsewhere(world, admin, log_in, live_server):
    page, complaints, requests = log_in(admin), [], []
    page.on("console", lambda message: "Content Security Policy" in message.text and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda request: requests.append(request))

    page.goto("/tokens/")
    page.fill("[name=name]", "refine")
    page.check("[value=reconcile]")
    page.click("text=Issue the token")
    address = page.input_value(".secret input")
    assert not serious_findings(page)

    page.click("text=API reference")
    page.click("text=Claim the next case of a queue")
    page.click("text=Try it out")
    page.fill(".body-param__text", "{}")
    assert page.input_value("[aria-label=Idempotency-Key]")
    page.click("text=Execute")
    assert world.ada.uid in page.inner_text(".live-responses-table")
    assert not serious_findings(page)

    page.goto("/static/lead.css")  # A document without a policy, as OpenRefine's is.
    page.set_content(f'<iframe sandbox="" src="{address}/preview?id=9003"></iframe>')
    name = page.frame_locator("iframe").locator("h1")
    assert name.inner_text() == "Ugo Fittizio" and name.bounding_box()["height"] == 20  # so its styles have come
    assert not complaints and all(request.url.startswith(live_server.url) for request in requests)
    assert not any("lead_" in request.headers.get("referer", "") for request in requests)
