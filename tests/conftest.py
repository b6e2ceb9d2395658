import os
import shutil

import pytest
from django.db import connection
from hypothesis import settings as hypothesis_settings

from lead_site.models import Role, User
from tests.processes import Installation

hypothesis_settings.register_profile("lead", derandomize=True, deadline=None, database=None, max_examples=50)
hypothesis_settings.load_profile("lead")

PASSWORD = os.urandom(12).hex()


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    """Parallel processes have a home each, and the commands that they start look for SQLite under its usual name."""
    if connection.vendor != "sqlite":
        request.getfixturevalue("django_db_modify_db_settings_parallel_suffix")


def _user(name, role):
    return User.objects.create_user(name, password=PASSWORD, role=role)


@pytest.fixture
def admin(db):
    return _user("admin", Role.ADMIN)


@pytest.fixture
def adjudicator(db):
    return _user("adjudicator", Role.ADJUDICATOR)


@pytest.fixture
def curator(db):
    return _user("curator", Role.CURATOR)


@pytest.fixture
def colleague(db):
    return _user("colleague", Role.CURATOR)


@pytest.fixture
def viewer(db):
    return _user("viewer", Role.VIEWER)


@pytest.fixture
def installation(transactional_db, settings, tmp_path):
    """Starts real processes on the test's own database and broker, and stops them afterwards."""
    environment = {"LEAD_HOME": str(settings.LEAD_HOME)}
    if connection.vendor == "postgresql":
        server = os.environ["DATABASE_URL"].rpartition("/")[0]
        environment["DATABASE_URL"] = f"{server}/{connection.settings_dict['NAME']}"
    with Installation(environment, tmp_path) as processes:
        yield processes


@pytest.fixture
def worker(installation):
    return installation.start("worker")


@pytest.fixture(scope="session")
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("needs Chromium on PATH")
    return path


@pytest.fixture
def browser(chromium, monkeypatch, live_server):
    from playwright.sync_api import sync_playwright

    # Playwright keeps an event loop in this thread, which Django takes for asynchronous code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def log_in(browser, live_server):
    """Gives a page, in a browser of its own, on which this user has logged in."""

    def log_in(user, **options):
        page = browser.new_page(base_url=live_server.url, viewport={"width": 1366, "height": 768}, **options)
        page.goto("/login/")
        page.fill("[name=username]", user.username)
        page.fill("[name=password]", PASSWORD)
        with page.expect_navigation():
            page.press("[name=password]", "Enter")
        return page

    return log_in
