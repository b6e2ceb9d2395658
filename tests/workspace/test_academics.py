"""Finding academics, and deciding whose career is whose."""

from matching.models import Academic, CareerQuestion
from matching.sources.paper import Affiliation
from tests.invented import academic, author, paper, profile, store
from tests.registry.helpers import careers, import_rows, questions, row
from tests.workspace.cast import SCRIPT, crowded_case, words


def test_academics_are_found_by_any_part_of_the_name_or_by_an_id(client, viewer):
    grossi, rossi = academic("Ugo", "GROSSI"), academic("Niccolò", "ROSSI", ids=["7000000001"])
    client.force_login(viewer)

    def found(query):
        return list(client.get("/academics/", {"q": query}).context["page"])

    assert found("rossi") == [rossi, grossi]
    assert (
        found("niccolo' ross")
        == found(rossi.uid)
        == found("scopus.com/authid/detail.uri?authorId=7000000001")
        == [rossi]
    )
    assert found("") == [grossi, rossi]


def test_a_viewer_reads_an_academics_page_and_papers_but_is_offered_no_change(client, viewer):
    ada, _, _ = crowded_case()
    client.force_login(viewer)
    page = words(client.get(f"/academics/{ada.uid}/"))
    assert "2,206 of 2,393 references" in page
    assert "Review or correct" not in page
    assert SCRIPT in words(client.get(f"/academics/{ada.uid}/papers/{profile('7000000002').pk}/"))


def test_a_curator_decides_whether_two_careers_are_one(client, curator, tmp_path):
    for university, ids in (("PISA", "7000000001"), ("BARI", "")):
        import_rows(tmp_path, row("VERDI Ada", university, ids=ids), row("NERI Ugo", university))
    client.force_login(curator)
    assert "One person or two? 2" in words(client.get("/review/"))
    store([paper(author("7000000001", at=Affiliation("University of Bari", "Bari")))])
    assert "7000000001, with papers from Università di Bari Aldo Moro 2022" in words(
        client.get("/academics/questions/")
    )
    same, apart = CareerQuestion.objects.all()
    client.post("/academics/questions/", {"question": same.pk, "answer": "same"})
    client.post("/academics/questions/", {"question": apart.pk, "answer": "apart"})
    late = client.post("/academics/questions/", {"question": apart.pk, "answer": "same"}, follow=True)
    assert "answered meanwhile" in words(late)
    assert (sorted(map(len, careers())), questions()) == ([1, 1, 2], [])
    assert client.get(f"/academics/{same.second.uid}/").url == f"/academics/{same.first.uid}/"


def test_an_adjudicator_merges_and_splits(client, adjudicator):
    kept, other = academic(year=2020), academic(year=2023, university="pisa")
    client.force_login(adjudicator)
    page = f"/academics/{kept.uid}/"
    assert "Università di Pisa" in words(client.get(f"{page}merge/"))
    client.post(f"{page}merge/", {"other": other.uid})
    assert careers() == [[(2020, "bologna"), (2023, "pisa")]]
    assert client.post(f"{page}split/").url == page
    client.post(f"{page}split/", {"position": kept.positions.get(year=2023).pk})
    assert Academic.objects.present().count() == 2
