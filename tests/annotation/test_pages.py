import re
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from annotation.agreement import second_share, set_second_share
from annotation.audits import draw_audit
from annotation.models import Audit, Case
from matching.linking import publish
from tests.annotation.helpers import answer, case, people
from tests.invented import academic, author, paper, profile, published_run, store
from tests.workspace.browsing import Desk, serious_findings


def test_an_admin_sets_the_share_and_sees_agreement_and_disputes(client, admin, curator, colleague):
    client.force_login(admin)
    for wrong in ("101", "nan", "a third", ""):
        assert "errorlist" in client.post("/quality/share/", {"percent": wrong}).text
    assert 'value="12.5"' in client.post("/quality/share/", {"percent": "12.5"}, follow=True).text
    assert second_share() == 0.125
    for number, (person, second) in enumerate(zip(people(2), ("yes", "no"), strict=True)):
        answer(curator, person, {str(number): "yes"})
        answer(colleague, person, {str(number): second}, purpose="second")
    page = client.get("/quality/").text
    assert "Agreement: 1 of 2 pairs" in page
    disputes = re.search(r'href="([^"]+)"><strong>1</strong> Awaiting an adjudicator', page)[1]
    assert "Inventata x" in client.get(unescape(disputes)).text


def test_an_uploaded_file_is_queued_or_refused_with_the_cause(client, admin):
    academic()
    client.force_login(admin)

    def upload(text):
        file = SimpleUploadedFile("<b>pairs.csv", text.encode())
        return client.post("/quality/audits/pairs/", {"source": "scopus", "file": file}, follow=True).text

    assert 'role="alert"' in upload("nothing,useful\n1,2\n")
    page = upload("name,surname,RF,university,AUID\nAda,Inventata,09/E3,Bologna,71\nUgo,Fittizio,05/E1,Bari,72\n")
    assert "Pairs answered: 0 of 1" in page
    assert "the registry has nobody" in page
    assert "<b>pairs" not in page


def everything_seen(client, ada, namesake, queue):
    """Every page that could tell of her, before her case is claimed, while it is, and after it is let go."""
    pk, first = case(ada).pk, profile("1").pk
    pages = [
        *(f"/academics/{rest}" for rest in ("", "?q=1", "?q=2", f"{ada.uid}/", f"{namesake.uid}/")),
        f"/academics/{ada.uid}/papers/{first}/",
        *(f"/review/{rest}" for rest in ("", "?state=search", "?state=linked", "?state=done", f"?state={queue}")),
        *(f"/review/likely/?state={state}" for state in ("open", "linked")),
        *(f"/api/{rest}" for rest in ("academics/", f"academics/{ada.uid}/", "academics/?linked=true", "candidates/")),
        *(f"/api/{rest}" for rest in ("candidates/?decision=match", "cases/", f"cases/{pk}/", "judgements/")),
        f"/review/next/?state={queue}",
        *(f"/review/{pk}/{rest}" for rest in ("", "?single=1", f"papers/?profile={first}", "search/?q=Inventata")),
        *(f"/review/{case(namesake).pk}/{rest}" for rest in ("", "search/?q=Inventata")),
        f"/academics/{ada.uid}/",
    ]
    responses = [client.get(page, follow=True) for page in pages]
    assert {response.status_code for response in responses} == {200}
    texts = (re.sub(r"[0-9A-Za-z]{64}|[0-9a-f]{32}|\d\d:\d\d(:[\d.]+)?", "", response.text) for response in responses)
    return list(zip(pages, texts, strict=True))


@pytest.mark.parametrize("queue", ["audit", "second"])
def test_a_blind_curator_sees_the_same_whichever_answer_was_given(client, admin, curator, colleague, viewer, queue):
    ada, namesake = academic(), academic(field="05/E1")
    store([paper(author("1")), paper(author("2"))])
    set_second_share(1, admin)
    run = published_run((ada, "1", "review"), (ada, "2", "review"), (namesake, "1", "no_match"))
    worlds, in_the_open = [], set()
    for decisions, answers in ((("match", "no_match"), ("yes", "no")), (("no_match", "no_match"), ("no", "mixed"))):
        with transaction.atomic():
            if queue == "audit":
                for author_id, decision in zip("12", decisions, strict=True):
                    outcome = {"decision": decision, "probability": 0.9 if decision == "match" else 0.1}
                    run.candidates.filter(academic=ada, profile=profile(author_id)).update(**outcome)
                publish(run)
                draw_audit("scopus", 5, 5, "admin").items.filter(case__academic=namesake).delete()
            else:
                answer(curator, ada, dict(zip("12", answers, strict=True)), note=f"I said {answers}")
            client.force_login(viewer)
            in_the_open.add(client.get("/api/academics/").text)
            client.force_login(colleague)
            worlds.append(everything_seen(client, ada, namesake, queue))
            assert Case.objects.get(academic=ada).claimed_for == queue
            transaction.set_rollback(True)
    assert len(in_the_open) == 2
    for one, other in zip(*worlds, strict=True):
        assert (one[0], one[1].splitlines()) == (other[0], other[1].splitlines())


@pytest.mark.browser
def test_an_audit_is_drawn_answered_read_and_closed_in_the_browser(log_in, admin):
    people(3, "match")
    page = log_in(admin)
    desk = Desk(page, "/quality/")
    assert serious_findings(page) == []
    page.get_by_role("link", name="New audit").click()
    page.get_by_role("button", name="Queue the pairs").click()
    page.get_by_role("link", name="Answer audited cases").click()
    audit = Audit.objects.get()
    order = [item.case.academic for item in audit.items.order_by("turn")]
    for person, keys in zip(order, (["1", "Enter"], ["n"]), strict=False):
        desk.reads(person)
        desk.presses(*keys)
    desk.sees(order[2])
    page.goto(f"/quality/audits/{audit.pk}/")
    desk.notices("Checked: 2 of 3. Wrong: 1.")
    assert serious_findings(page) == []
    page.get_by_role("button", name="Close the audit").click()
    page.get_by_role("button", name="Close it").click()
    desk.notices("The audit is closed")
    page.goto("/quality/")
    desk.notices("95% interval: 33.3% to 66.7%")
    assert desk.faults == []
