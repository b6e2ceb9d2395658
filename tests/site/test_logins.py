import pytest
from django.db.models import F
from django.test import Client

from lead_site.logins import GUESSES, SHARED_GUESSES, WINDOW
from lead_site.models import LoginAttempt
from tests.conftest import PASSWORD

pytestmark = pytest.mark.usefixtures("curator", "colleague")
IN, WRONG, BARRED = 302, 200, 429


def attempt(password, username="curator", address="192.0.2.1", browser=None):
    return (browser or Client()).post("/login/", {"username": username, "password": password}, REMOTE_ADDR=address)


def status(*arguments, **options):
    return attempt(*arguments, **options).status_code


def test_guessing_is_barred_for_minutes_and_only_for_that_address_and_account():
    assert [status("guess") for _ in range(GUESSES + 1)] == [WRONG] * GUESSES + [BARRED]
    barred = attempt(PASSWORD, " ｃurator ")
    assert "Try again in" in barred.text and 0 < int(barred["Retry-After"]) <= WINDOW.total_seconds()
    assert status(PASSWORD, address="192.0.2.2") == status(PASSWORD, "colleague") == IN
    LoginAttempt.objects.update(at=F("at") - WINDOW / 2)
    assert [status("guess") for _ in range(GUESSES)] == [BARRED] * GUESSES
    LoginAttempt.objects.update(at=F("at") - WINDOW / 2)
    assert status(PASSWORD) == IN and not LoginAttempt.objects.exists()


def test_nobody_can_bar_a_browser_in_which_its_user_has_logged_in():
    own, other = Client(), Client()
    assert status(PASSWORD, browser=own) == status(PASSWORD, "colleague", browser=other) == IN
    own.post("/logout/")
    for number in range(SHARED_GUESSES):
        assert status("guess", address=f"192.0.2.{number}") == WRONG
    assert status(PASSWORD, address="192.0.2.200") == status(PASSWORD, browser=other) == BARRED
    assert status(PASSWORD, browser=own) == IN
    assert [status("guess", browser=own) for _ in range(GUESSES + 1)][-2:] == [WRONG, BARRED]


def test_one_subscriber_cannot_try_every_account_and_what_was_typed_is_not_kept():
    for number in range(SHARED_GUESSES):
        assert status("guess", f"typed{number}", f"2001:db8::{number}") == WRONG
    assert status(PASSWORD, address="2001:db8::ffff") == BARRED
    assert status(PASSWORD, address="2001:db8:1::1") == IN
    assert "typed" not in str(list(LoginAttempt.objects.values()))
