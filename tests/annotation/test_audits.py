import random

import pytest

from annotation.agreement import set_second_share
from annotation.audits import close_audit, draw_audit, findings, queue_pairs
from annotation.judging import undo
from annotation.likely import likely_matches
from annotation.models import Audit, Judgement
from annotation.queue import Queue, counts, next_case
from matching.errors import Refused
from matching.registry.corrections import merge_academics
from tests.annotation.helpers import answer, case, gold, links, people, shown, state
from tests.invented import academic, published_run

AUDIT = Queue("scopus", "audit")
pytestmark = pytest.mark.django_db


def draw(matches=100, rejections=100, seed=0):
    return draw_audit("scopus", matches, rejections, "admin", random.Random(seed))


def drawn(audit):
    return dict(audit.items.values_list("profile__author_id", "decision"))


def test_only_automatic_decisions_that_are_the_last_word_are_drawn(curator):
    ada, eva, ugo, seed = academic(), academic(), academic(), academic(ids=["9"])
    outcomes = [(ada, "1", "match"), (ada, "2", "no_match"), (eva, "3", "review"), (seed, "9", "no_match")]
    published_run((ada, "8", "match"))
    published_run(*outcomes, (ugo, "4", "match"), (ugo, "5", "no_match"), (ada, "6", "match"), (eva, "6", "match"))
    answer(curator, ugo, {"4": "yes", "5": "no"})
    assert drawn(draw()) == {"1": "match", "2": "no_match"}


def test_the_sample_is_random_within_each_area_and_so_is_the_queues_order():
    many, few = [academic() for _ in range(30)], [academic(field="12/A1") for _ in range(6)]
    published_run(*((one, str(one.pk), "match") for one in many + few))
    first = draw(15, 0)
    assert first.population == {"match": {"09": 30, "12": 6}}
    assert [first.items.filter(area=area).count() for area in ("09", "12")] == [10, 5]
    order = [one.academic_id for one in AUDIT.cases()]
    assert len(order) == 15
    assert order != sorted(order)
    assert drawn(first) != drawn(draw(15, 0, seed=1))


def test_an_audit_of_nothing_is_refused():
    with pytest.raises(Refused, match="until a run"):
        draw()
    people(1)
    for sizes in ((0, 0), (-1, 5), (10_001, 0), (5, 5)):
        with pytest.raises(Refused):
            draw(*sizes)
    assert not Audit.objects.exists()


def test_errors_of_matches_and_of_rejections_are_counted_apart(curator, adjudicator):
    said = [("match", value) for value in ("yes", "yes", "no", "mixed", "unsure")]
    said += [("no_match", value) for value in ("no", "no", "mixed", "yes")]
    everyone = [academic() for _ in said]
    queued = academic()
    published_run((queued, "q", "review"), *((everyone[at], str(at), one[0]) for at, one in enumerate(said)))
    audit = draw()
    assert findings(audit)["match"].overall.rate == (None, 0, 1)
    for at, (_, value) in enumerate(said):
        answer(curator, everyone[at], {str(at): value}, purpose="audit")
    answer(curator, queued, {"q": "no"})
    answer(adjudicator, everyone[2], {"2": "yes"}, purpose="adjudication")
    published_run()
    matches, rejections = (found.overall for found in findings(audit).values())
    assert (matches[:4], matches.rate, matches.at_worst) == ((5, 4, 2, 1), (0.5, 0.4, 0.6), 0.6)
    assert (rejections[:4], rejections.rate) == ((4, 4, 1, 0), (0.25, 0.25, 0.25))
    assert (links(everyone[8]), gold(everyone[0])) == ({"8": "verdict"}, {"0": ("yes", "single")})


def test_an_audited_case_is_in_no_other_queue_until_the_audit_is_closed(curator, colleague):
    ada, _eva = people(2, "match")
    audit = draw()
    assert (+counts(AUDIT).states, likely_matches(Queue("scopus", "linked"), curator)) == ({"audit": 2}, [])
    version = shown(curator, ada).version
    close_audit(audit)
    assert (+counts(AUDIT).states, next_case(AUDIT, colleague)) == ({"linked": 2}, None)
    answer(curator, ada, {"0": "no"}, purpose="audit", version=version)
    assert (links(ada), findings(audit)["match"].overall.checked) == ({}, 0)


def test_an_undone_answer_returns_to_the_queue(curator):
    (ada,) = people(1, "match")
    audit = draw()
    undo(curator, answer(curator, ada, {"0": "no"}, purpose="audit").batch)
    assert (next_case(AUDIT, curator), links(ada)) == (case(ada), {"0": "run"})
    assert findings(audit)["match"].overall.checked == 0


def test_whoever_has_judged_a_pair_in_sight_of_the_machine_does_not_audit_it(admin, curator, colleague):
    set_second_share(1, admin)
    (ada,) = people(1, "match")
    audit = draw()
    answer(curator, ada, {"0": "yes"})
    answer(curator, ada, {"0": "yes"}, purpose="audit")
    assert (next_case(AUDIT, curator), next_case(AUDIT, colleague)) == (None, case(ada))
    answer(colleague, ada, {"0": "yes"}, purpose="audit")
    assert audit.items.get().judgement.curator == colleague
    assert (state(ada), gold(ada)) == ("done", {"0": ("yes", "agreed")})


def test_an_audit_follows_a_merge(curator):
    kept, gone = people(2, "match")
    audit = draw()
    merge_academics(kept, gone)
    answer(curator, next_case(AUDIT, curator).academic, {"0": "yes", "1": "no"}, purpose="audit")
    assert findings(audit)["match"].overall[:3] == (2, 2, 1)


def pairs_file(folder, *rows):
    (path := folder / "pairs.csv").write_text("\n".join(["name;surname;RF;university;AUID;class", *rows]))
    return path


def test_a_file_of_pairs_is_queued_without_its_labels_and_bad_rows_are_listed(curator, tmp_path):
    ada = academic()
    rows = [f"Ada;Inventata;09/E3;Bologna;{rest}" for rest in ("71;1", "72.0;", "71;0", "5.72E+10;1", "A5001;1")]
    audit = queue_pairs(pairs_file(tmp_path, *rows, "Ugo;Fittizio;05/E1;Bari;73;1"), "pairs.csv", "scopus", "admin")
    reasons = {row["row"]: row["reason"] for row in audit.rejected}
    assert list(reasons) == [4, 5, 6, 7]
    for reason, cause in zip(reasons.values(), ("repeats row 2", "lost digits", "of Scopus", "nobody"), strict=True):
        assert cause in reason
    assert (drawn(audit), findings(audit), Judgement.objects.count()) == ({"71": "", "72": ""}, {}, 0)
    sheet = shown(curator, next_case(AUDIT, curator).academic)
    assert (sheet.purpose, {column.profile.author_id for column in sheet.columns}) == ("audit", {"71", "72"})
    answer(curator, ada, {"71": "no", "72": "yes"}, purpose="audit")
    assert (next_case(AUDIT, curator), links(ada)) == (None, {"72": "verdict"})


def test_a_file_with_no_usable_pair_is_refused_with_the_first_cause(tmp_path):
    with pytest.raises(Refused, match="row 2: the registry has nobody"):
        queue_pairs(pairs_file(tmp_path, "Ugo;Fittizio;05/E1;Bari;73;1"), "pairs.csv", "scopus", "admin")
    assert not Audit.objects.exists()
