"""Finding an academic by what someone has typed, and their namesakes."""

import re

from django.db.models import Q, QuerySet

from annotation.dossier.profiles import LONGEST_QUERY, MOST_WORDS
from matching.models import Academic, Link, Source
from matching.registry.ids import author_ids
from matching.registry.names import fold


def search_academics(academics: QuerySet[Academic], query: str, links: QuerySet[Link]) -> QuerySet[Academic]:
    """By any parts of the name in any order, by LEAD's id, or by the id or address of a profile among `links`."""
    query = query.replace("\0", "").strip()[:LONGEST_QUERY]
    academics = academics.order_by("name_key", "pk")
    if re.search(r"\d", query):
        ids = author_ids(query)
        profiles = [query, *(author_id for _source, author_id in ids.profiles)]
        owners = links.filter(profile__source__in=Source.values, profile__author_id__in=profiles).values("academic")
        return academics.filter(Q(uid=query.lower()) | Q(orcid__in=ids.orcids) | Q(pk__in=owners))
    if not (words := [fold(word) for word in query.split()[:MOST_WORDS]]):
        return academics
    # Rossi comes before De Rossi and Grossi.
    leading = Q(*(Q(name_key__startswith=word) for word in words), _connector=Q.OR)
    found = academics.filter(*(Q(name_key__contains=word) for word in words))
    return found.alias(leading=leading).order_by("-leading", "name_key", "pk")


def namesakes_of(academic: Academic) -> QuerySet[Academic]:
    return Academic.objects.present().filter(name_key=academic.name_key).exclude(pk=academic.pk).order_by("pk")
