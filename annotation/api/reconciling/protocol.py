"""The service's messages, as version 0.2 of the specification shapes them."""

from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import msgspec
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotation.api.errors import TooLarge
from annotation.api.inputs import LONGEST_TEXT
from annotation.api.reconciling.matches import PROPERTIES, Question, links_to, reconcile
from annotation.dossier.comparison import ADDRESSES
from matching.errors import Refused
from matching.models import Link, Source
from matching.registry.universities import university_name

T = TypeVar("T")
BATCH_SIZE, MOST_QUERIES, MOST_IDS = 50, 500, 1000
DEFAULT_LIMIT, MAX_LIMIT, MOST_VALUES = 10, 100, 20
AUTHOR = {"id": "author", "name": "Author"}
# What pandas writes for an empty cell.
EMPTY = ("", "nan", "none", "<na>")
COLUMNS: dict[str, tuple[Any, Callable[[Link], str]]] = {
    "university": (gettext_lazy("University"), lambda link: university_name(link.academic.university)),
    "field": (gettext_lazy("Field"), lambda link: link.academic.field),
    "discipline": (gettext_lazy("Discipline"), lambda link: link.academic.discipline),
    "role": (gettext_lazy("Role"), lambda link: link.academic.role),
    "author_id": (gettext_lazy("Author id"), lambda link: link.profile.author_id),
    "academic": (gettext_lazy("LEAD id"), lambda link: link.academic.uid),
    "origin": (gettext_lazy("Origin of the link"), lambda link: link.origin),
}
Words = Annotated[str, msgspec.Meta(max_length=LONGEST_TEXT)]


class Entity(msgspec.Struct):
    id: Words
    name: Words = ""


Value = str | int | float | bool | Entity | None


class Property(msgspec.Struct):
    pid: Words
    v: Value | Annotated[list[Value], msgspec.Meta(max_length=20)] = None


class Query(msgspec.Struct):
    query: str | int | float | None = None
    limit: Annotated[int, msgspec.Meta(ge=1)] = DEFAULT_LIMIT
    properties: Annotated[list[Property], msgspec.Meta(max_length=20)] = []

    def question(self) -> Question:
        values: dict[str, list[str]] = defaultdict(list)
        for given in self.properties:
            if given.pid not in PROPERTIES:
                raise Refused(_("“%s” cannot narrow a name: use university or field.") % given.pid)
            for value in given.v if isinstance(given.v, list) else [given.v]:
                text = value.name or value.id if isinstance(value, Entity) else str(value)
                # A client that sends each name once joins its rows' values with line breaks.
                for line in text.splitlines():
                    if line.strip().lower() not in EMPTY:
                        values[given.pid].append(line.strip()[:LONGEST_TEXT])
        name = str(self.query or "")
        distinct = {pid: list(dict.fromkeys(texts)) for pid, texts in values.items()}
        if any(len(texts) > MOST_VALUES for texts in distinct.values()):
            raise TooLarge(_("A property has more than %d values.") % MOST_VALUES)
        return Question(name.strip() if len(name) <= LONGEST_TEXT else "", distinct)


class Extension(msgspec.Struct):
    ids: Annotated[list[Annotated[Words, msgspec.Meta(pattern=r"\A[^\x00]*\Z")]], msgspec.Meta(max_length=MOST_IDS)]
    properties: Annotated[list[Entity], msgspec.Meta(max_length=20)]


def manifest(source: str, address: str) -> dict[str, Any]:
    def service(path: str) -> dict[str, str]:
        return {"service_url": address, "service_path": path}

    return {
        "versions": ["0.2"],
        "name": f"LEAD ({Source(source).label})",
        "identifierSpace": ADDRESSES[source],
        "schemaSpace": "urn:lead:academic",
        "defaultTypes": [AUTHOR],
        "batchSize": BATCH_SIZE,
        "view": {"url": ADDRESSES[source] + "{{id}}"},
        "preview": {"url": address + "/preview?id={{id}}", "width": 430, "height": 200},
        "suggest": {kind: service(f"/suggest/{kind}") for kind in ("entity", "property", "type")},
        "extend": {"propose_properties": service("/properties"), "property_settings": []},
    }


def answer_queries(source: str, text: str) -> dict[str, Any]:
    queries = _decode("queries", text, dict[str, Query])
    if len(queries) > MOST_QUERIES:
        raise TooLarge(_("A batch holds at most %d queries.") % MOST_QUERIES)
    answers = reconcile(source, [query.question() for query in queries.values()])
    return {
        key: {
            "result": [
                {
                    **entity(each.link),
                    "score": each.score,
                    "match": each.sure,
                    "type": [AUTHOR],
                    "features": [{"id": "name_fit", "value": int(each.fit)}],
                }
                for each in found[: min(query.limit, MAX_LIMIT)]
            ]
        }
        for (key, query), found in zip(queries.items(), answers, strict=True)
    }


def extend(source: str, text: str) -> dict[str, Any]:
    asked = _decode("extend", text, Extension)
    columns = list(dict.fromkeys(wanted.id for wanted in asked.properties))
    if unknown := set(columns) - COLUMNS.keys():
        raise Refused(_("There is no property “%s”.") % min(unknown))
    rows: dict[str, dict[str, list[Any]]] = {author_id: {name: [] for name in columns} for author_id in asked.ids}
    for link in links_to(source, asked.ids):
        for name, cells in rows[link.profile.author_id].items():
            if value := COLUMNS[name][1](link):
                cells.append({"str": value})
    return {"meta": [named(name) for name in columns], "rows": rows}


def entity(link: Link) -> dict[str, str]:
    person = link.academic
    about = (university_name(person.university), person.field, person.role)
    return {"id": link.profile.author_id, "name": str(person), "description": " · ".join(filter(None, about))}


def named(column: str) -> dict[str, str]:
    return {"id": column, "name": str(COLUMNS[column][0])}


def _decode(parameter: str, text: str, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, RecursionError) as fault:
        raise Refused(f"{parameter}: {fault}") from fault
