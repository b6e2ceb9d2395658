"""Finding the profiles under academics' names and ORCID iDs, and later making candidates and seeds of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from django.utils import timezone

from matching.database import chunks
from matching.harvest.asking import Harvester
from matching.links import changing_links, refresh_links
from matching.models import Academic, Move, Nomination, Profile, RegistryId, Search, Sighting, Source
from matching.papers.reading import visible_bylines
from matching.profiles import profile_ids
from matching.registry.names import Fit, NameIndex, fit
from matching.registry.universities import is_known, university_key, university_name
from matching.sources import openalex, scopus
from matching.sources.service import Found
from matching.sources.spellings import Name

WAVE = 1000
# A rare name's profiles abroad may be the academic's own earlier or later ones; a common name's are strangers'.
MAX_ABROAD = 5


def look_up_orcids(harvester: Harvester) -> None:
    academics = list(harvester.scope.orcids_to_look_up())
    for number, wave in enumerate(chunks(academics, WAVE)):
        harvester.report("Looking up ORCID iDs", number * WAVE, len(academics))
        orcids = list(dict.fromkeys(academic.orcid for academic in wave))
        if harvester.scope.source == Source.SCOPUS:
            found = harvester.ask_each("ORCID iD", harvester.clients.orcid.scopus_ids, orcids)
        else:
            answered = harvester.ask("ORCID iD", harvester.clients.openalex.by_orcid, chunks(orcids, openalex.PAGE))
            found = {one: [p.id for of, p in answer if of == one] for batch, answer in answered for one in batch}
        with harvester.recording():
            _record(harvester, [(one, one.orcid, found[one.orcid]) for one in wave if one.orcid in found])


def search_names(harvester: Harvester) -> None:
    academics = list(harvester.scope.academics_to_search())
    if harvester.scope.source == Source.SCOPUS:
        waves: Iterable[list[Academic]] = chunks(academics, WAVE)
    else:
        waves = (list(colleagues) for _, colleagues in groupby(academics, lambda academic: academic.university))
    done, regardless = 0, set(map(_name, harvester.scope.searched_even_if_listed()))
    for wave in waves:
        harvester.report("Searching for names", done, len(academics))
        done += len(wave)
        found = _search(harvester, list(dict.fromkeys(map(_name, wave))), wave[0].university, regardless)
        with harvester.recording():
            searched = [(one, "", [p.id for p in found[_name(one)]]) for one in wave if _name(one) in found]
            _record(harvester, searched)
            _name_profiles(harvester.scope.source, (profile for profiles in found.values() for profile in profiles))
        harvester.count(names=len(searched))


def _name(academic: Academic) -> Name:
    return Name(academic.given, academic.surname)


def _search(harvester: Harvester, names: list[Name], university: str, regardless: set[Name]) -> dict[Name, list[Found]]:
    """The profiles that fit each name. A name whose search failed is left out."""
    if harvester.scope.source == Source.SCOPUS:
        listed, found, batches = {}, {}, scopus.name_batches(names)
    else:
        answered = harvester.ask("university", lambda _: _staff(harvester, university, len(names)), [[university]])
        listed = _fitting(names, (profile for _, staff in answered for profile in staff))
        found = {name: profiles for name, profiles in listed.items() if name not in regardless}
        batches = chunks([name for name in names if name not in found], openalex.NAMES_A_SEARCH)
    for batch, profiles in harvester.ask("name", harvester.client.find, batches):
        fitting = _fitting(batch, profiles)
        for name in batch:  # The list has spellings that a search does not ask for.
            found[name] = list({one.id: one for one in (*fitting.get(name, ()), *listed.get(name, ()))}.values())
    return found


def _staff(harvester: Harvester, university: str, names: int) -> Iterator[Found]:
    """All OpenAlex's authors at a university, if that costs less than searching for the names."""
    client = harvester.clients.openalex
    credits = names * openalex.CREDITS_A_NAME - openalex.SEARCH_CREDITS
    if is_known(university) and credits > openalex.SEARCH_CREDITS:
        for id, spellings in client.institutions(university_name(university)):
            if university in map(university_key, spellings):
                if client.staff_count(id) / openalex.PAGE < credits:
                    yield from client.staff(id)
                return


def _fitting(names: Sequence[Name], profiles: Iterable[Found]) -> dict[Name, list[Found]]:
    index = NameIndex(names)
    fitting: dict[Name, dict[str, Found]] = defaultdict(dict)
    for profile in profiles:
        for rank, printed in enumerate(profile.names):
            for place, how in index.find(*printed):
                # Daniele Rossi's profile also lists "D. Rossi", which does not make it Davide's candidate.
                if rank == 0 or how > Fit.INITIALS:
                    fitting[names[place]][profile.id] = profile
    kept = {}
    for name, found in fitting.items():
        common = sum(profile.abroad for profile in found.values()) > MAX_ABROAD
        kept[name] = [profile for profile in found.values() if not (common and profile.abroad)]
    return kept


def _record(harvester: Harvester, found: Iterable[tuple[Academic, str, list[str]]]) -> None:
    source, now = harvester.scope.source, timezone.now()
    Sighting.objects.bulk_create(
        [Sighting(academic=one, source=source, orcid=orcid, author_ids=ids, at=now) for one, orcid, ids in found],
        update_conflicts=True,
        unique_fields=["academic", "source", "orcid"],
        update_fields=["author_ids", "at", "settled"],
    )


def _name_profiles(source: str, profiles: Iterable[Found]) -> None:
    names = {profile.id: profile.names[0] for profile in profiles}
    Profile.objects.bulk_create(
        [Profile(source=source, author_id=id, given=given, surname=surname) for id, (given, surname) in names.items()],
        update_conflicts=True,
        unique_fields=["source", "author_id"],
        update_fields=["given", "surname"],
    )


def settle_sightings(harvester: Harvester) -> None:
    """An academic counts as searched for only when every profile under their name has been fetched."""
    source, fetched = harvester.scope.source, harvester.scope.fetched_profiles()
    retired = set(Move.objects.filter(source=source, new="").values_list("old", flat=True))
    unsettled = Sighting.objects.filter(source=source, settled=False, academic__merged_into=None)
    if harvester.scope.pairs is not None:
        unsettled = unsettled.exclude(orcid="")
    for chunk in chunks(list(unsettled.select_related("academic")), 500):
        rows = profile_ids(source, (id for sighting in chunk for id in sighting.author_ids))
        whole = [sighting for sighting in chunk if fetched.issuperset(sighting.author_ids)]
        # A retired id is passed on like any other, and `follow_moves` hands the claim to its successor.
        seeds = [
            RegistryId(academic=sighting.academic, profile_id=rows[id])
            for sighting in whole
            if sighting.orcid
            for id in sighting.author_ids
            if bears_name(source, id, sighting.academic) or (id in retired and _heir_bears_name(sighting, id))
        ]
        with changing_links():
            harvester.work.check()
            now = timezone.now()  # A run between the sighting and now may have missed the profiles' papers.
            Nomination.objects.bulk_create(
                [Nomination(academic=one.academic, profile_id=rows[id]) for one in chunk for id in one.author_ids],
                ignore_conflicts=True,
            )
            RegistryId.objects.bulk_create(seeds, ignore_conflicts=True)
            Search.objects.bulk_create(
                [Search(academic=one.academic, source=source, finished_at=now) for one in whole if not one.orcid],
                update_conflicts=True,
                unique_fields=["academic", "source"],
                update_fields=["finished_at"],
            )
            Sighting.objects.filter(pk__in=[sighting.pk for sighting in whole]).update(settled=True)
            refresh_links(source, {seed.profile_id for seed in seeds}, [sighting.academic_id for sighting in whole])
        harvester.count(seeds_from_orcid=len(seeds))


def bears_name(source: str, author_id: str, academic: Academic) -> bool:
    """A mistyped iD, or a source's mistake, must not make a stranger's profile a seed."""
    printed = visible_bylines(source).filter(author_id=author_id).values_list("given", "surname")
    return any(fit(academic.given, academic.surname, *name) for name in printed)


def _heir_bears_name(sighting: Sighting, retired: str) -> bool:
    heirs = Move.objects.filter(source=sighting.source, old=retired).exclude(new="").values_list("new", flat=True)
    return len(heirs) == 1 and bears_name(sighting.source, heirs[0], sighting.academic)
