"""Invented researchers, each with a subject, colleagues and a reading list of their own."""

import json
from random import Random

from matching.clustering.records import Record, parse_name
from matching.sources.paper import Affiliation, Author, Paper


def _words(random, count):
    return ["".join(random.choices("bcdfglmnprtv", k=7)) for _ in range(count)]


def papers_of(person, count, author=None, first=0, ids=False):
    """`person` is any label; the same one always gives the same subject and colleagues."""
    random = Random(person)
    subject, team, (place, *venues) = _words(random, 30), _words(random, 5), _words(random, 3)
    author = author or Author(None, "Ada", "Inventata")
    signed = Author(author.id, author.given, author.surname, author.orcid, (Affiliation(f"Università di {place}"),))
    for number in range(first, first + count):
        random = Random(f"{person}/{number}")
        others = [Author(name if ids else None, "Leo", name) for name in random.sample(team, 3)]
        yield Paper(
            f"{person}-{number}",
            " ".join(random.sample(subject, 7)),
            (signed, *others),
            year=2015 + number % 8,
            venue=random.choice(venues),
            abstract=" ".join(random.sample(subject, 15)),
            references=tuple(f"{person}/cited/{work}" for work in random.sample(range(40), 10)),
        )


def whoiswho(paper):
    authors = [
        {"name": f"{one.given} {one.surname}", "org": one.affiliations[0].name if one.affiliations else ""}
        for one in paper.authors
    ]
    return {
        "title": paper.title,
        "abstract": paper.abstract,
        "authors": authors,
        "venue": paper.venue,
        "year": paper.year,
    }


def write_files(folder, people):
    """`people` gives each name's researchers with their numbers of papers. Returns the command's arguments."""
    papers, truth = {}, {}
    for name, counts in people.items():
        author = Author(None, *name.title().split("_"))
        groups = [list(papers_of(person, count, author)) for person, count in counts.items()]
        papers |= {paper.id: whoiswho(paper) for group in groups for paper in group}
        truth[name] = [sorted(paper.id for paper in group) for group in groups]
    names = {name: [paper for group in groups for paper in group] for name, groups in truth.items()}
    for file, content in {"names": names, "papers": papers, "truth": truth}.items():
        (folder / f"{file}.json").write_text(json.dumps(content), encoding="utf-8")
    return ["--names", folder / "names.json", "--papers", folder / "papers.json", "--out", folder / "out.json"]


def record(name="Ada Inventata", coauthors=(), **fields):
    return Record(parse_name(name), [parse_name(other) for other in coauthors], **fields)
