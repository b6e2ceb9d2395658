"""Cases to review, and the screen as a client without a browser sees it."""

import lxml.html

from annotation.models import Answer
from matching.sources.paper import paper_key
from tests.annotation.helpers import case, people
from tests.invented import academic, author, paper, published_run, store

HTMX = {"HX-Request": "true"}
SCRIPT = "<script>document.title = 'run'</script>"


def queue_of(count, decision="review"):
    """Academics in the order of the queue, each with one candidate that has a paper."""
    made = people(count, decision)
    store([paper(author(str(number))) for number in range(count)])
    return made


def finding(kind, stance, **values):
    return {"kind": kind, "stance": stance, "values": values}


def crowded_case():
    """Two candidates with all that a run can say of them. The first mixes papers a0–a5 with b0–b4."""
    ada, namesake = academic(year=2023, role="Associato", department="Ingegneria"), academic(field="06/B1")
    colleague = academic("Bruno", "Fittizio", ids=["7000000009"])
    more = {"venue": "Invented Letters", "keywords": ("circuits",), "subjects": ("2208",)}
    groups = [
        [paper(author("7000000001"), author("7000000009"), id=f"{name}{n}", year=2015 + n, **more) for n in range(size)]
        for name, size in (("a", 6), ("b", 5))
    ]
    store([*groups[0], *groups[1], paper(author("7000000002"), title=SCRIPT, **more)])
    keys = [[str(paper_key("scopus", one.id)) for one in group] for group in groups]
    shared = {"coauthors": 0, "of_coauthors": 1, "references": 0, "of_references": 2393, "together": 0}
    evidence = [
        finding("references", "for", shared=2206, total=2393, field="09/E3"),
        finding("field", "thin", field="09/E3", best="06/B1", rank=4, fields=53, seeds=2),
        finding("coauthors", "for", shared=11, total=11, field="09/E3"),
        finding("sibling", "against", profile="7000000002", confirmed=False, **shared),
        finding("university", "for", papers=11, city=11, total=11, universities=["bologna"]),
        finding("years", "for", university="bologna", first=2015, last=2020, career_first=2023, career_last=2023),
        finding("name", "for", printed="Ada Inventata", fit="exact", surname_count=2, papers=11, total=11),
        finding("namesake", "against", academics=1, field="06/B1", university="bologna", probability=0.3, alike=False),
        finding("mixed", "against", groups=keys, papers=11),
        finding("llm", "for", probability=0.7, reason="The titles are about circuits. " * 4 + SCRIPT),
    ]
    published_run(
        (ada, "7000000001", "review", {"evidence": evidence, "reason": "mixed", "probability": 0.87}),
        (ada, "7000000002", "review"),
    )
    return ada, namesake, colleague


def address(person, query=""):
    return f"/review/{case(person).pk}/{query}"


def said(person):
    """The answers that stand, by author id."""
    answers = Answer.objects.filter(judgement__case__academic=person, judgement__undone_at=None).order_by("pk")
    return dict(answers.values_list("profile__author_id", "value"))


def words(response):
    return " ".join(lxml.html.fromstring(response.text).text_content().split())


def send(client, shown, *ticked, outcome="chosen", **fields):
    """Submits the screen's form as it is, after ticking the columns with these numbers."""
    form = lxml.html.fromstring(shown.text).get_element_by_id("answer")
    profiles = form.xpath(".//input[@name='profile']/@value")
    given = dict(form.form_values()) | {f"answer-{profiles[number - 1]}": "yes" for number in ticked}
    return client.post(form.action, given | {"profile": profiles, "outcome": outcome} | fields, headers=HTMX)
