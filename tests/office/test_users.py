import pytest
from django.test import Client

from annotation.cases import case_for
from annotation.judging import judge
from annotation.models import Case, Judgement, Token
from annotation.queue import claim
from lead_site.models import User
from tests.conftest import PASSWORD
from tests.invented import academic, profile, published_run


def test_a_new_user_logs_in_with_a_password_that_is_shown_once(office):
    page = office.post("/users/", {"username": "nuova", "role": "adjudicator"})
    password = page.context["password"]
    assert password in page.text
    assert "no-store" in page["Cache-Control"]
    assert password not in office.get("/users/").text + str(office.cookies)
    assert Client().login(username="nuova", password=password)
    assert User.objects.get(username="nuova").role == "adjudicator"


@pytest.mark.parametrize(("name", "role"), [("ADMIN", "viewer"), ("two words", "viewer"), ("nuova", "king"), ("", "")])
def test_a_bad_or_taken_name_adds_nobody(office, name, role):
    assert office.post("/users/", {"username": name, "role": role}).context["form"].errors
    assert User.objects.count() == 1


def test_a_reset_ends_the_old_password_sessions_and_tokens(office, curator):
    (theirs := Client()).force_login(curator)
    secret = Token.objects.issue(curator, "script", "read")[1]
    password = office.post(f"/users/{curator.pk}/password/").context["password"]
    assert theirs.get("/").status_code == 302
    assert Token.objects.use(secret) is None
    assert not theirs.login(username="curator", password=PASSWORD)
    assert theirs.login(username="curator", password=password)


def test_an_admin_who_resets_their_own_password_stays_logged_in(office, admin):
    office.post(f"/users/{admin.pk}/password/")
    assert office.get("/users/").status_code == 200


def test_a_new_role_holds_at_once(office, curator):
    (theirs := Client()).force_login(curator)
    office.post(f"/users/{curator.pk}/role/", {"role": "king"})
    assert theirs.get("/review/").status_code == 200
    office.post(f"/users/{curator.pk}/role/", {"role": "viewer"})
    assert theirs.get("/review/").status_code == 403


def test_deactivating_logs_out_and_frees_the_claimed_case(office, curator):
    published_run((person := academic(), "1", "review"))
    claim(case_for(person, "scopus"), curator)
    (theirs := Client()).force_login(curator)
    office.post(f"/users/{curator.pk}/active/")
    assert theirs.get("/").status_code == 302
    assert Case.objects.get().claimed_by is None
    office.post(f"/users/{curator.pk}/active/", {"activate": ""})
    assert theirs.login(username="curator", password=PASSWORD)


def test_a_deleted_users_judgements_and_links_stay(office, curator):
    published_run((person := academic(), "1", "review"))
    judge(curator, case_for(person, "scopus"), {profile("1").pk: "yes"})
    office.post(f"/users/{curator.pk}/delete/")
    assert not User.objects.filter(username="curator").exists()
    assert (Judgement.objects.get().curator_name, person.links.get().origin) == ("curator", "verdict")


@pytest.mark.parametrize("action", ["role", "active", "delete"])
def test_the_last_admin_cannot_be_removed(office, admin, action):
    spare = User.objects.create_user("spare", role="admin", is_active=False)
    address = f"/users/{admin.pk}/{action}/"
    assert "This is the last admin" in office.post(address, {"role": "viewer"}, follow=True).text
    office.post(f"/users/{spare.pk}/active/", {"activate": ""})
    office.post(address, {"role": "viewer"})
    assert office.get("/users/").status_code in (302, 403)
