import json
import os
import shutil
import sys
import threading
from importlib.metadata import version
from pathlib import Path
from random import Random
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.db import IntegrityError, connection, transaction

import lead_site.migrations
from annotation.models import Judgement, Release, Token
from lead_site.backup import back_up, tables
from lead_site.backup.archive import MANIFEST, TRANSIENT, verified_manifest
from lead_site.models import User
from matching.errors import Refused
from matching.harvest.keys import key, save_keys
from matching.jobs import board
from matching.models import Academic, Job, Profile
from tests.conftest import PASSWORD
from tests.gold.helpers import answer, columns, every_export, imported
from tests.invented import academic, author, paper, profile, published_run, store
from tests.processes import Installation, lead

pytestmark = pytest.mark.django_db(transaction=True)
KEY = "invented-scopus-key"
LATER_MIGRATION = """
from django.db import migrations

class Migration(migrations.Migration):
    dependencies = [("lead_site", "{last}")]
    operations = [
        migrations.RunSQL("UPDATE lead_site_user SET last_name = 'Migrated'"),
        migrations.RenameField("User", "first_name", "given"),
    ]
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "lead.backup"


@pytest.fixture
def stored(curator, tmp_path):
    ada = academic("Niccolò", "D'Inventato\t\\N", ids=["1"])
    store([paper(author("1"), references=("r1", "r2")), paper(author("2"))])
    profile("1").successors.add(profile("3"))
    published_run((ada, "2", "review", {"probability": 1 / 3, "evidence": [{"kind": "x", "values": {"p": 1e-9}}]}))
    answer(curator, ada, {"2": "yes"}, note="Sì 🙂")
    imported(tmp_path)
    lead("release", "second", "--extends", "first")
    Token.objects.issue(curator, "script", "read")
    User.objects.create_user("left").delete()


def everything():
    models = [model for model in apps.get_models(include_auto_created=True) if model._meta.db_table not in TRANSIENT]
    return {model: list(model._base_manager.order_by("pk").values_list()) for model in models}


def rewritten(file, change):
    """A copy of a backup whose members `change` has edited, and which is a sound ZIP."""
    with ZipFile(file) as old, ZipFile(copy := file.with_name("edited"), "w") as new:
        members = {name: old.read(name) for name in old.namelist()} | {MANIFEST: json.loads(old.read(MANIFEST))}
        change(members)
        for name, content in members.items():
            new.writestr(name, json.dumps(content) if name == MANIFEST else content)
    return copy


def assert_comes_back(restore):
    before, exports, last_user = everything(), every_export("second"), tables.last_id(User)
    restore()
    assert everything() == before and every_export("second") == exports
    assert User.objects.get(username="curator").check_password(PASSWORD)
    assert User.objects.create_user("new").pk == last_user + 1 > User.objects.get(username="curator").pk + 1
    assert academic().pk and profile("4").pk
    with pytest.raises(IntegrityError), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"UPDATE {Release._meta.db_table} SET notes = 'changed'")


def test_everything_comes_back_in_a_new_installation(stored, file):
    def restore():
        lead("backup", file)
        call_command("flush", interactive=False)
        lead("setup")
        assert lead("restore", file)["rows"] > 20

    assert_comes_back(restore)
    assert sys.platform == "win32" or file.stat().st_mode & 0o077 == 0


@pytest.mark.skipif(not os.environ.get("DATABASE_URL"), reason="runs in the pass on PostgreSQL")
def test_everything_survives_the_way_from_postgresql_to_sqlite_and_back(stored, file, tmp_path):
    laptop = Installation({"LEAD_HOME": str(tmp_path / "home"), "DATABASE_URL": "", "REDIS_URL": ""}, tmp_path)

    def there_and_back():
        lead("backup", file)
        assert laptop.run("restore", file).stderr == laptop.run("backup", file, "--replace").stderr == ""
        lead("restore", file, "--replace")

    assert_comes_back(there_and_back)


def test_a_backup_made_by_each_release_still_opens(stored):
    """If this fails, a migration that was released has been edited, or a later one loses data."""
    kept = Path(__file__).with_name("backups")
    if not (own := kept / f"{version('lead')}.backup").exists():
        lead("backup", own)
        pytest.fail(f"This release had no backup to keep: commit {own}.")
    for file in kept.iterdir():
        lead("restore", file, "--replace")
        assert Judgement.objects.get().note == "Sì 🙂"
        assert sorted(columns("second", "AUID", "class")) == [("2", "1"), ("9001", "1"), ("9002", "0"), ("9003", "1")]


def test_a_backup_is_of_one_moment_and_keeps_no_writer_waiting(file):
    academic(ids=["1"])

    def write():
        academic(ids=[str(Academic.objects.count() + 1)])
        connection.close()

    def meanwhile(*_):
        writer = threading.Thread(target=write)
        writer.start()
        writer.join()

    back_up(file, meanwhile)
    assert Academic.objects.count() > 3
    lead("restore", file, "--replace")
    assert Academic.objects.count() == Profile.objects.count() == 1


def test_keys_are_saved_only_on_request_and_sessions_never(admin, client, file, settings):
    save_keys(scopus=KEY)
    client.force_login(admin)
    secrets = (
        KEY,
        client.session.session_key,
        settings.SECRET_KEY,
        PASSWORD,
        Token.objects.issue(admin, "t", "read")[1],
    )

    def leaked(*options):
        left_out = lead("backup", file, "--replace", *options)["left_out"]
        with ZipFile(file) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
        return [secret for secret in secrets if secret.encode() in content], left_out

    assert leaked() == ([], "saved Scopus and OpenAlex keys")
    assert leaked("--with-keys") == ([KEY], None)
    save_keys(scopus="")
    lead("restore", file, "--replace")
    assert key("scopus") == KEY and not Session.objects.exists()


def test_what_is_refused_changes_nothing(stored, file):
    lead("backup", file)
    before = everything()

    def refused(cause, path, *options):
        with pytest.raises(CommandError, match=cause):
            lead("restore", path, *options)

    refused("holds data", file)
    refused("No such file", file.with_name("absent"))
    for cause, change in {
        r"newer LEAD \(9.0\)": lambda members: members.update({MANIFEST: {"format": 2, "lead": "9.0"}}),
        "newer LEAD": lambda members: members[MANIFEST]["migrations"].append(["matching", "0999_later"]),
        "no release": lambda members: members[MANIFEST]["tables"]["matching_job"]["columns"].append("odd"),
        "not a backup": lambda members: members.pop("matching_job"),
        "damaged": lambda members: members.update(matching_job=b""),
        "could not take": lambda members: members[MANIFEST]["tables"].pop("matching_academic"),
    }.items():
        refused(cause, rewritten(file, change), "--replace")
    assert everything() == before
    with pytest.raises(IntegrityError):
        Academic.objects.update(merged_into=10**6)  # The keys are checked again.
    board.claim(Job.objects.create().pk)
    refused("A job is running", file, "--replace")


def test_a_cut_or_changed_file_is_refused_unless_it_still_says_the_same(curator, file):
    def content():
        manifest = verified_manifest(file)
        with ZipFile(file) as archive:
            return manifest, [archive.read(name) for name in manifest.tables]

    lead("backup", file)
    whole, sound, random = file.read_bytes(), content(), Random(0)
    for place in random.sample(range(len(whole)), 150):
        file.write_bytes(whole[:place])
        with pytest.raises(Refused, match="damaged"):
            content()
        file.write_bytes(whole[:place] + bytes([whole[place] ^ random.randrange(1, 256)]) + whole[place + 1 :])
        try:
            assert content() == sound
        except Refused as refusal:
            assert "damaged" in str(refusal)


def test_a_backup_overwrites_nothing_unasked_and_a_failed_one_leaves_the_last(file, tmp_path):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    file.write_text("notes")
    with pytest.raises(CommandError, match="is not a backup"):
        lead("backup", file, "--replace")
    file.unlink()
    lead("backup", file)
    last = file.read_bytes()
    with pytest.raises(CommandError, match="add --replace"):
        lead("backup", file)
    with pytest.raises(Refused, match="No space left"):
        back_up(file, full_disk, replace=True)
    assert list(tmp_path.iterdir()) == [file] and file.read_bytes() == last


def test_a_later_release_opens_todays_backup_and_its_own_is_refused_today(
    curator, file, tmp_path, settings, monkeypatch
):
    lead("backup", file)
    later = shutil.copytree(Path(lead_site.migrations.__file__).parent, tmp_path / "later_migrations")
    (later / "9999_later.py").write_text(LATER_MIGRATION.format(last=max(later.glob("0*.py")).stem))
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = {"lead_site": later.name}
    try:
        lead("backup", file, "--replace")  # As on a machine with the new program and the old database.
        lead("restore", file, "--replace")
        with connection.cursor() as cursor:
            cursor.execute("SELECT username, given, last_name FROM lead_site_user")
            assert cursor.fetchall() == [("curator", "", "Migrated")]
        lead("backup", tmp_path / "newer")
        settings.MIGRATION_MODULES = {}
        for command in (["restore", tmp_path / "newer", "--replace"], ["backup", tmp_path / "incomplete"]):
            with pytest.raises(CommandError, match="newer LEAD"):
                lead(*command)
    finally:
        settings.MIGRATION_MODULES = {}
        lead("restore", file, "--replace")
    assert User.objects.get().last_name == ""
