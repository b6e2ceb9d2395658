"""Whatever people and runs do, in whatever order."""

import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.conflicts import Conflict
from annotation.gold.releases import About, find_release, freeze
from annotation.judging import last_judgement, undo
from annotation.models import Judgement
from matching.models import Verdict
from tests.gold.helpers import ADA, UGO, answer, columns, every_export, imported, registered
from tests.invented import published_run
from tests.processes import lead

people, author_ids = st.sampled_from([ADA, UGO]), st.sampled_from(["1", "2"])
steps = st.one_of(
    st.tuples(
        st.just("judge"), st.integers(0, 2), people, author_ids, st.sampled_from(["yes", "no", "unsure", "mixed"])
    ),
    st.tuples(st.just("undo"), st.integers(0, 2)),
    st.tuples(st.just("adopt"), people, author_ids, st.sampled_from("01")),
    st.tuples(st.just("run"), people, author_ids),
    st.tuples(st.just("release"), st.booleans()),
)


class History:
    def __init__(self, users, folder):
        self.users, self.folder = users, folder
        self.academics = {person: registered(*person) for person in (ADA, UGO)}
        self.exports, self.made, self.latest = {}, set(), None

    def judge(self, user, person, author_id, value):
        purpose = "adjudication" if self.users[user].is_adjudicator else "review"
        with suppress(Conflict):
            saved = answer(
                self.users[user], self.academics[person], {author_id: value}, purpose=purpose, insist="refer"
            )
            self.made.add(saved.pk)

    def undo(self, user):
        if last := last_judgement(self.users[user]):
            undo(self.users[user], last.batch)

    def adopt(self, person, author_id, label):
        self.frozen(imported(self.folder, "--adopt", name=f"r{len(self.exports)}", rows=[(*person, author_id, label)]))

    def run(self, person, author_id):
        published_run((self.academics[person], author_id, "match"))

    def release(self, extends):
        parent = self.latest if extends else None
        name = freeze(About(f"r{len(self.exports)}"), parent).name
        labels = columns(name, "uid", "AUID", "answer")
        assert max(Counter(author_id for _, author_id, value in labels if value == "yes").values(), default=0) <= 1
        assert len(set(columns(name, "id", "AUID"))) == len(labels)
        if not parent:
            assert set(labels) <= set(Verdict.objects.values_list("academic__uid", "profile__author_id", "answer"))
        self.frozen({"name": name})

    def frozen(self, release):
        self.latest = find_release(release["name"])
        self.exports[release["name"]] = every_export(release["name"])


@pytest.mark.django_db
@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(steps, min_size=6, max_size=14))
def test_old_releases_stay_no_judgement_is_lost_and_a_profile_has_one_owner(curator, colleague, adjudicator, sequence):
    with transaction.atomic(), tempfile.TemporaryDirectory() as folder:
        history = History([curator, colleague, adjudicator], Path(folder))
        for step, *arguments in [*sequence, ("release", True)]:
            getattr(history, step)(*arguments)
        assert history.made <= set(Judgement.objects.values_list("pk", flat=True))
        assert {name: every_export(name) for name in history.exports} == history.exports
        if history.latest.size:
            lead("export_gold", history.latest.name, "--out", out := Path(folder) / "out.csv")
            assert lead("import_gold", out, "--name", "again")["sha256"] == history.latest.sha256
        transaction.set_rollback(True)
