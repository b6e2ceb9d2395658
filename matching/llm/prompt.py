"""What the model is told about one pair, in as many papers as there is room for."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any, Literal

from django.template import Context, Engine
from xxhash import xxh3_64_intdigest

from matching.llm.answers import Form
from matching.methods.llm import Brief
from matching.registry.fields import name_of
from matching.registry.universities import university_name
from matching.sources.paper import Paper

Metadata = Literal["keywords", "titles", "abstracts"]  # each includes those before it
Messages = list[dict[str, str]]

_FOLDER = Path(__file__).with_name("prompts")
_INSTRUCTIONS = (_FOLDER / "instructions.txt").read_text("utf-8").strip()
_QUESTION = Engine().from_string((_FOLDER / "question.txt").read_text("utf-8"))
# Servers read <|im_end|>, </s> and [INST] as the end of a turn wherever they stand, inside quotes too.
_NO_CONTROL_TOKENS = str.maketrans("<>[]", "‹›()")
_GOLDEN_RATIO = 0.618034
MOST_NAMES, MOST_AFFILIATIONS, MOST_KEYWORDS = 5, 8, 20
LONGEST_NAME, LONGEST_TITLE, LONGEST_ABSTRACT = 150, 400, 2500


class Prompt:
    def __init__(self, brief: Brief, papers: Sequence[Paper], metadata: Metadata, sample: int | None) -> None:
        self._facts = _academic(brief) | _evidence(brief) | _profile(brief.profile, papers)
        shuffled = sorted(papers, key=lambda paper: xxh3_64_intdigest(paper.id.encode()))
        entries = [(paper.year or 0, line) for paper in shuffled if (line := _line(paper, metadata))]
        self._entries = _across_years(entries[:sample])
        self.papers = len(self._entries)

    def messages(self, form: Form, papers: int | None = None) -> Messages:
        """The fixed text comes first and the form of the answer last, so that a server can reuse what it has read."""
        lines = [line for _, line in sorted(self._entries[:papers])]
        values = self._facts | {"form": form, "shown": str(len(lines)), "papers": "\n".join(lines)}
        question = _QUESTION.render(Context(values, autoescape=False)).strip()
        return [{"role": "system", "content": _INSTRUCTIONS}, {"role": "user", "content": question}]

    def papers_within(self, size: int, form: Form) -> int:
        """How many papers keep the prompt within this many bytes; never none, if there are any."""
        room = size - sum(len(message["content"].encode()) for message in self.messages(form, 0))
        fitting = sum(used <= room for used in accumulate(len(line.encode()) + 1 for _, line in self._entries))
        return min(max(fitting, 1), self.papers)


def quoted(text: str, longest: int = LONGEST_NAME) -> str:
    """One line of text that cannot leave its quotes."""
    return json.dumps(" ".join(text.split())[:longest].translate(_NO_CONTROL_TOKENS), ensure_ascii=False)


def _across_years(entries: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """One paper of each year, then a second of each, and so on: wherever the list is cut, it spans the career."""
    years = groupby(sorted(entries, key=lambda entry: -entry[0]), key=lambda entry: entry[0])
    ranked = (
        (rank, number * _GOLDEN_RATIO % 1, entry)
        for number, (_, of_year) in enumerate(years)
        for rank, entry in enumerate(of_year)
    )
    return [entry for *_, entry in sorted(ranked)]


def _line(paper: Paper, metadata: Metadata) -> str:
    parts = []
    if paper.title and metadata != "keywords":
        parts.append(f"title {quoted(paper.title, LONGEST_TITLE)}")
    if paper.keywords:
        parts.append(f"keywords {quoted('; '.join(paper.keywords[:MOST_KEYWORDS]), LONGEST_TITLE)}")
    if paper.abstract and metadata == "abstracts":
        parts.append(f"abstract {quoted(paper.abstract, LONGEST_ABSTRACT)}")
    return f"{paper.year or 'undated'}: {', '.join(parts)}" if parts else ""


def _academic(brief: Brief) -> dict[str, Any]:
    person = brief.person
    universities = [quoted(university_name(key)) for key in dict.fromkeys(key for key, _ in reversed(person.career))]
    return {
        "name": quoted(f"{person.given} {person.surname}"),
        "university": universities[0] if universities else "",
        "earlier": universities[1:],
        "field": _named(person.field),
        "discipline": _named(person.discipline),
    }


def _evidence(brief: Brief) -> dict[str, Any]:
    facts: dict[str, Any] = {"predicted": []}
    for kind, _, values in brief.evidence:
        if kind == "references":
            shared, total = values["shared"], values["total"]
            # As text, which the template does not rewrite for a language.
            percent = f"{100 * shared / max(total, 1):.1f}"
            facts["references"] = {"shared": str(shared), "total": str(total or ""), "percent": percent}
        else:
            facts["predicted"].append((values["level"], _named(values["best"])))
    return facts


def _profile(profile: str, papers: Sequence[Paper]) -> dict[str, Any]:
    bylines = [author for paper in papers for author in paper.authors if author.id == profile]
    names = (" ".join(filter(None, (author.given, author.surname))) for author in bylines)
    places = (", ".join(filter(None, (at.name, at.city))) for author in bylines for at in author.affiliations)
    return {
        "names": _commonest(names, MOST_NAMES),
        "affiliations": _commonest(places, MOST_AFFILIATIONS),
        "total": str(len(papers)),
    }


def _commonest(texts: Iterable[str], most: int) -> list[str]:
    return [quoted(text) for text, _ in Counter(filter(None, texts)).most_common(most)]


def _named(code: str) -> str:
    return quoted(name_of(code), LONGEST_TITLE) if code else ""
