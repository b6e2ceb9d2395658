"""The labels of a new release: the present verdicts, laid over those of its parent."""

from datetime import UTC
from typing import Any

from annotation import verdicts
from annotation.agreement import agreement
from annotation.gold.comparing import Difference
from annotation.gold.labels import Label, free_numbers, labels_of, pair_rows, papers_text, pseudonym
from annotation.models import JudgedPair, Release
from matching.links import changing_links
from matching.models import Academic
from matching.registry.finding import find_academics
from matching.registry.universities import university_name

Key = tuple[int, str, str]  # academic, source and author id
Person = tuple[str, ...]
CLAIMS = ("yes", "some")


class Draft:
    """An academic whom the parent has keeps their number and description there; the others follow, by name."""

    def __init__(self, parent: Release | None) -> None:
        self.labels: list[Label] = []
        self.overrides: list[dict[str, Any]] = []
        self.curators: list[list[str]] = list(parent.curators) if parent else []
        self._places = {key: place for place, (key, _) in enumerate(self.curators, 1)}
        with changing_links():  # One moment's answers, whatever curators save meanwhile.
            self._judged = {(found.academic, found.source, found.author_id): found for found in verdicts.gold_labels()}
            self._contested = _answered() - self._judged.keys() if parent else set()
            self.agreement = agreement().overall._asdict()
        columns = ("pk", "uid", "given", "surname", "field", "discipline", "university")
        self._academics = {row[0]: row[1:] for row in Academic.objects.values_list(*columns)}
        self._people: dict[int, Person] = {}
        inherited = list(labels_of(parent)) if parent else []
        self._add_new(self._inherit(inherited) if inherited else set(), {label.number for label in inherited})

    def _inherit(self, inherited: list[Label]) -> set[Key]:
        """Takes the parent's labels, in its order, and gives the judged pairs that were among them."""
        academics = _academics_of(inherited)
        owners = {key[1:]: found.answer for key, found in self._judged.items() if found.answer in CLAIMS}
        met = set()
        for old in inherited:
            key = academics.get(old.person, 0), old.source, old.author_id
            self._people.setdefault(key[0], old.person)
            owner = owners.get(key[1:])
            if key in self._judged:
                met.add(key)
                self.labels.append(new := self._label(old.person, self._judged[key]))
                if (old.answer, old.papers) != (new.answer, new.papers):
                    self._override(old, new, "judged")
            elif key in self._contested:
                self._override(old, None, "disputed")
            elif old.answer in CLAIMS and owner and "yes" in (old.answer, owner):
                self._override(old, None, "owner")
            else:
                self.labels.append(old)
        return met

    def _add_new(self, met: set[Key], taken: set[str]) -> None:
        numbers = free_numbers(taken)

        def order(key: Key) -> tuple[object, ...]:
            _, given, surname, *post = self._academics[key[0]]
            return surname, given, *post, key

        for key in sorted(self._judged.keys() - met, key=order):
            if key[0] not in self._people:
                _, *description, university = self._academics[key[0]]
                self._people[key[0]] = next(numbers), *description, university_name(university)
            self.labels.append(self._label(self._people[key[0]], self._judged[key]))

    def _label(self, person: Person, found: verdicts.SettledPair) -> Label:
        answer = found.author_id, found.source, found.answer, papers_text(found.papers)
        when = found.decided_at.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
        who = ";".join(self._pseudonym(*curator) for curator in found.curators)
        uid = self._academics[found.academic][0]
        return Label._make((*person, *answer, found.how, who, when, found.machine_in_view, uid))

    def _pseudonym(self, key: str, name: str) -> str:
        if not key.startswith("user:"):  # An imported file, which goes by its own name.
            return key
        if key not in self._places:
            self.curators.append([key, name])
            self._places[key] = len(self.curators)
        return pseudonym(self._places[key])

    def _override(self, old: Label, new: Label | None, reason: str) -> None:
        self.overrides.append(Difference(old, new).as_json() | {"reason": reason})


def _answered() -> set[Key]:
    """The pairs that have answers. "Cannot tell" is left out: it contradicts nobody."""
    pairs = JudgedPair.objects.exclude(status=JudgedPair.Status.UNSURE)
    return set(pairs.values_list("case__academic", "case__source", "profile__author_id"))


def _academics_of(labels: list[Label]) -> dict[Person, int]:
    """Who each of a release's people is today: by permanent id if a label has one, else as the registry finds them."""
    present = {uid: kept or pk for uid, pk, kept in Academic.objects.values_list("uid", "pk", "merged_into")}
    known = {label.person: present[label.uid] for label in labels if label.uid in present}
    unknown = [label for label in labels if label.person not in known]
    taken = set(known.values())
    found = zip(unknown, find_academics(pair_rows(unknown)), strict=True)
    return known | {label.person: academic for label, academic in found if academic and academic not in taken}
