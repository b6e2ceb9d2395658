import hashlib

import pytest
from django.core.management import CommandError
from django.db import IntegrityError, connection, transaction

from annotation.gold.releases import find_release
from annotation.judging import undo
from annotation.models import Judgement, Release, ReleasedLabel
from matching.errors import Refused
from matching.links import Settled
from matching.methods.corpus import Corpus
from matching.models import Academic, Link
from matching.problems import load_registry, whole_registry
from matching.registry.corrections import merge_academics
from tests.gold.helpers import ADA, PAIRS, UGO, answer, columns, content, every_export, imported, registered
from tests.invented import academic, published_run
from tests.processes import lead

pytestmark = pytest.mark.django_db
CHECKSUM = "724a541d230ca1a5bd4c43e265a71b942c1174311eb3c40ec09cdbffeac12af4"


def learned_from():
    problem = whole_registry("scopus", Corpus.from_papers([]), load_registry())
    assert {"9001", "9002"} <= problem.held_out
    return {pair.profile for pair in [*problem.seeds, *problem.rejections]}


def test_only_settled_human_answers_are_released(curator, colleague):
    ada, ugo, eva = academic(ids=["1"]), academic("Ugo"), academic("Eva")
    published_run((ada, "2", "match"), (ada, "3", "no_match"))
    answer(curator, ugo, {"4": "yes", "5": "no", "6": "unsure"})
    answer(curator, eva, {"7": "yes"})
    answer(colleague, eva, {"7": "no"}, purpose="second")
    assert lead("release", "v1")["labels"] == 2
    assert columns("v1", "AUID", "class") == [("4", "1"), ("5", "0")]


def test_a_label_says_who_decided_how_and_with_what_in_view(curator, colleague, adjudicator):
    ada, eva, ugo = academic(), academic("Eva"), academic("Ugo")
    answer(curator, ada, {"1": "yes"})
    for person, author_id, second in ((eva, "2", "yes"), (ugo, "3", "no")):
        answer(curator, person, {author_id: "yes"})
        answer(colleague, person, {author_id: second}, purpose="second")
    answer(adjudicator, ugo, {"3": "no"}, purpose="adjudication")
    summary = lead("release", "v1")
    assert columns("v1", "how", "decided_by", "machine_in_view", "uid") == [
        ("single", "curator-1", "1", ada.uid),
        ("agreed", "curator-1;curator-2", "1", eva.uid),
        ("adjudicated", "curator-3", "1", ugo.uid),
    ]
    assert b"curator;colleague" in content("v1", real_names=True)
    assert (summary["agreement"]["pairs"], summary["agreement"]["agreed"]) == (2, 1)


def test_an_old_release_exports_the_same_bytes_whatever_happens_later(curator, settings, tmp_path):
    ada, ugo = registered(*ADA), registered(*UGO)
    judgement = answer(curator, ada, {"1": "yes", "2": Settled("some", ("p2", "p1"))})
    lead("release", "v1")
    before, named = every_export("v1"), content("v1", real_names=True)
    undo(curator, judgement.batch)
    merge_academics(ugo, ada)
    Academic.objects.update(surname="RINOMINATA")
    curator.delete()
    imported(tmp_path, "--adopt")
    lead("release", "v2", "--extends", "v1", "--evaluation-only")
    settings.LANGUAGE_CODE, settings.TIME_ZONE = "it", "Asia/Tokyo"
    assert (every_export("v1"), content("v1", real_names=True)) == (before, named)


def test_the_models_refuse_to_change_a_release(tmp_path):
    imported(tmp_path)
    release = find_release("first")
    label = release.labels.first()
    for change in (release.save, release.delete, label.save, label.delete, release.labels.all().delete):
        with pytest.raises(Refused):
            change()
    with pytest.raises(Refused):
        Release.objects.update(name="other")


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE annotation_release SET notes = 'changed'",
        "DELETE FROM annotation_release",
        "UPDATE annotation_releasedlabel SET answer = 'no'",
        "DELETE FROM annotation_releasedlabel",
    ],
)
def test_the_database_refuses_to_change_a_release(tmp_path, statement):
    imported(tmp_path)
    with pytest.raises(IntegrityError, match="cannot be changed"), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement)


@pytest.mark.parametrize("position", [0, 1, 4])
def test_no_label_can_be_added_afterwards(tmp_path, position):
    imported(tmp_path)
    with pytest.raises(IntegrityError), transaction.atomic():
        ReleasedLabel.objects.create(release=find_release("first"), position=position)


def test_the_checksum_is_that_of_the_documented_form_on_every_database(tmp_path):
    canonical = (
        '["1","ADA","INVENTATA","09/E3","ING-INF/01","UNIVERSITÀ DI BOLOGNA","9001","scopus","yes",""]\n'
        '["1","ADA","INVENTATA","09/E3","ING-INF/01","UNIVERSITÀ DI BOLOGNA","9002","scopus","no",""]\n'
        '["2","UGO","FITTIZIO","05/E1","BIO/10","UNIVERSITÀ DI BARI","9003","scopus","yes",""]\n'
    )
    assert hashlib.sha256(canonical.encode()).hexdigest() == CHECKSUM
    assert imported(tmp_path, "--adopt", rows=PAIRS[::-1])["sha256"] == CHECKSUM
    assert lead("release", "judged", "--extends", "first")["sha256"] == CHECKSUM


def test_academics_are_numbered_alike_whatever_the_databases_collation(curator):
    for number, surname in enumerate(["de Finti", "ÈFINTO", "DE FINTI", "ZETA"]):
        answer(curator, academic(surname=surname), {str(number + 1): "yes"})
    lead("release", "v1")
    assert columns("v1", "id", "surname") == [("1", "DE FINTI"), ("2", "ZETA"), ("3", "de Finti"), ("4", "ÈFINTO")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["first"], "exists"),
        ([" "], "printable"),
        (["v2", "--extends", "frist"], "latest: first"),
        (["v2", "--licence", "do as you like"], "SPDX"),
        (["v2", "--notes", "a\0b"], "plain text"),
    ],
)
def test_a_bad_request_makes_no_release(tmp_path, arguments, cause):
    imported(tmp_path)
    with pytest.raises(CommandError, match=cause):
        lead("release", *arguments)
    assert Release.objects.count() == 1


def test_a_release_extends_a_file_and_lists_what_it_overrides(curator, tmp_path):
    imported(tmp_path)
    ada = registered("", "Ada", "Inventata", "09/E3", "", "Alma Mater Studiorum - Università di Bologna")
    answer(curator, ada, {"9001": "yes", "9002": "yes", "9004": "no"})
    answer(curator, academic("Eva"), {"9005": "yes"})
    result = lead("release", "second", "--extends", "first")
    assert columns("second", "id", "AUID", "class", "how") == [
        ("1", "9001", "1", "single"),
        ("1", "9002", "1", "single"),
        ("2", "9003", "1", "imported"),
        ("1", "9004", "0", "single"),
        ("3", "9005", "1", "single"),
    ]
    assert [(o["AUID"], o["before"], o["after"], o["reason"]) for o in result["overrides"]] == [
        ("9002", "no", "yes", "judged")
    ]
    found = lead("compare_releases", "first", "second")
    assert [found[kind] for kind in ("unchanged", "changed", "removed", "added")] == [2, 1, 0, 2]


def test_a_parents_label_is_left_out_when_disputed_or_when_its_profile_has_another_owner(curator, colleague, tmp_path):
    imported(tmp_path)
    ada = registered(*ADA)
    answer(curator, ada, {"9001": "yes", "9002": "unsure"})
    answer(colleague, ada, {"9001": "no"}, purpose="second")
    answer(curator, academic("Eva"), {"9003": "yes"})
    overrides = lead("release", "second", "--extends", "first")["overrides"]
    assert [(o["AUID"], o["reason"]) for o in overrides] == [("9001", "disputed"), ("9003", "owner")]
    assert columns("second", "name", "AUID") == [("ADA", "9002"), ("Eva", "9003")]


def test_an_academic_is_followed_through_a_merge_and_keeps_their_curators_pseudonym(curator, colleague):
    ada, ugo = registered(*ADA), registered(*UGO)
    answer(curator, ugo, {"1": "yes", "2": "no"})
    lead("release", "v1")
    merge_academics(ada, ugo)
    answer(curator, ada, {"1": "no"})
    answer(colleague, academic("Aba", "ABATE"), {"3": "yes"})
    assert lead("release", "v2", "--extends", "v1")["overridden"] == 1
    assert columns("v2", "class", "decided_by") == [("0", "curator-1"), ("0", "curator-1"), ("1", "curator-2")]
    lead("release", "v3")
    found = lead("compare_releases", "v1", "v3")
    assert [(row["kind"], row["AUID"]) for row in found["differences"]] == [("changed", "1"), ("added", "3")]


def test_namesakes_are_not_taken_for_each_other_in_a_comparison(curator):
    first, second = academic(), academic()
    judgement = answer(curator, first, {"1": "yes"})
    lead("release", "v1")
    undo(curator, judgement.batch)
    answer(curator, second, {"1": "yes"})
    lead("release", "v2")
    assert [row["kind"] for row in lead("compare_releases", "v1", "v2")["differences"]] == ["removed", "added"]


def test_adopted_labels_become_links_but_are_never_learned_from(curator, tmp_path):
    assert imported(tmp_path, "--adopt")["adopted"] == 3
    assert set(Link.objects.values_list("profile__author_id", "origin")) == {("9001", "verdict"), ("9003", "verdict")}
    answer(curator, academic("Eva"), {"1": "yes", "2": "no"})
    lead("release", "second", "--extends", "first")
    assert learned_from() == {"1", "2"}
    lead("release", "third", "--extends", "second", "--evaluation-only")
    assert learned_from() == set()


def test_importing_again_adds_nothing_and_other_labels_need_another_name(tmp_path):
    imported(tmp_path)
    assert not Academic.objects.exists()
    assert [imported(tmp_path, "--adopt")["adopted"] for _ in range(2)] == [3, 0]
    assert (Release.objects.count(), Academic.objects.count(), Judgement.objects.count()) == (1, 2, 2)
    with pytest.raises(CommandError, match="choose another name"):
        imported(tmp_path, rows=PAIRS[:2])


def test_an_adopted_file_overrules_no_curator_and_its_contradictions_settle_nothing(curator, tmp_path):
    answer(curator, registered(*ADA), {"9001": "no"})
    assert imported(tmp_path, "--adopt", rows=[*PAIRS, (*UGO, "9003", "0")])["labels"] == 4
    lead("release", "second")
    assert columns("second", "AUID", "how", "decided_by") == [("9002", "imported", "import:first")]
