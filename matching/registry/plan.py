"""What an import changes: worked out while curators go on working, then written in one transaction."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from django.db.models import Count, Max

from matching.links import refresh_links
from matching.models import Academic, CareerQuestion, Position, Run, Source
from matching.registry import stored
from matching.registry.careers import Apart, Career, Summary, doubts, join_careers, summary
from matching.registry.corrections import merge_academics, split_academic
from matching.registry.entries import Entry


def registry_version() -> Hashable:
    """Differs after anything that would make a plan stale."""
    return (
        *Academic.objects.aggregate(Count("pk"), Count("merged_into")).values(),
        *Position.objects.aggregate(Max("pk")).values(),
        CareerQuestion.objects.filter(answered=True).count(),
    )


@dataclass
class Plan:
    careers: dict[Career, Summary] = field(default_factory=dict)  # of every name group that gains something
    homes: dict[int, Career] = field(default_factory=dict)  # a stored academic stays with their oldest row
    new: list[Entry] = field(default_factory=list)
    amended: set[Entry] = field(default_factory=set)
    questions: dict[frozenset[Career], str] = field(default_factory=dict)


def make_plan(lists: Sequence[Sequence[Entry]], progress: Callable[[int, int], None]) -> Plan:
    """`lists` are the rows of each file or sheet."""
    known = stored.entries_of(stored.academics_in({entry.group for rows in lists for entry in rows}))
    group_of = _united_groups(known.values())
    groups: dict[str, list[Entry]] = defaultdict(list)
    same_rows: dict[Hashable, list[Entry]] = defaultdict(list)
    for entry in sorted((entry for entries in known.values() for entry in entries), key=lambda entry: entry.pk):
        groups[group_of(entry)].append(entry)
        same_rows[entry.year, entry.post].append(entry)
    plan = Plan()
    for rows in lists:
        _take_in(rows, same_rows, plan)
    for entry in plan.new:
        groups[group_of(entry)].append(entry)
    changed = dict.fromkeys(map(group_of, (*plan.new, *sorted(plan.amended, key=lambda entry: entry.pk))))
    apart = stored.kept_apart()
    for done, group in enumerate(changed):
        progress(done, len(changed))
        _rejoin(groups[group], apart, plan)
    return plan


def _united_groups(careers: Iterable[list[Entry]]) -> Callable[[Entry], str]:
    """A curator may have merged two names, whose groups are one from then on."""
    aliases: dict[str, str] = {}

    def group_of(entry: Entry) -> str:
        group = entry.group
        while group in aliases:
            group = aliases[group]
        return group

    for entries in careers:
        first, *others = {group_of(entry) for entry in entries}
        aliases.update(dict.fromkeys(others, first))
    return group_of


def _take_in(rows: Sequence[Entry], same_rows: dict[Hashable, list[Entry]], plan: Plan) -> None:
    """A row that is stored already adds at most its ids; three identical rows need three stored ones."""
    identical: dict[Hashable, list[Entry]] = defaultdict(list)
    for row in rows:
        identical[row.year, row.post].append(row)
    for key, twins in identical.items():
        partners = _partners(twins, same_rows[key]) if same_rows[key] else {}
        for row in twins:
            if (old := partners.get(row)) is None:
                plan.new.append(row)
                same_rows[key].append(row)
            elif not {*row.ids, *row.listings} <= {*old.ids, *old.listings}:
                old.ids = tuple(sorted({*old.ids, *row.ids}))
                old.listings = tuple(sorted({*old.listings, *row.listings}))
                if old.pk:
                    plan.amended.add(old)


def _partners(rows: list[Entry], olds: list[Entry]) -> dict[Entry, Entry]:
    """Pairs identical rows by their ids, and the rest in order."""
    holders: dict[str, list[Entry]] = defaultdict(list)
    for old in reversed(olds):
        for known in old.ids:
            holders[known].append(old)
    free, partners = dict.fromkeys(olds), {}
    for row in rows:
        for known in row.ids:
            while row not in partners and holders[known]:
                if (old := holders[known].pop()) in free:
                    partners[row] = old
                    del free[old]
    rest = [row for row in rows if row not in partners]
    if any(old.ids for old in free):  # a new id goes to a namesake who has none yet
        rest.sort(key=lambda row: not row.ids)
    return partners | dict(zip(rest, sorted(free, key=lambda old: bool(old.ids)), strict=False))


def _rejoin(entries: list[Entry], apart: Apart, plan: Plan) -> None:
    careers = join_careers(entries, apart)
    career_of = {entry: career for career in careers for entry in career.entries}
    # What a curator has settled keeps its id, so those rows come first.
    for entry in sorted(entries, key=lambda entry: not entry.settled):
        if entry.pk:
            plan.homes.setdefault(entry.academic, career_of[entry])
    plan.careers.update((career, summary(career.entries)) for career in careers)
    plan.questions.update(doubts(careers, apart))


def carry_out(plan: Plan) -> None:
    """Call it inside `changing_links`."""
    owners = _stored_owners(plan)
    stored.update_academics({owner: plan.careers[career] for career, owner in owners.items()})
    newcomers = [career for career in plan.careers if career not in owners]
    owners.update(zip(newcomers, stored.insert_academics([plan.careers[career] for career in newcomers]), strict=True))
    for career, owner in owners.items():
        for entry in career.entries:
            entry.academic = owner
    stored.insert_positions(sorted(plan.new, key=lambda entry: entry.academic))
    stored.update_positions(plan.amended)
    questions = {frozenset(owners[career] for career in pair): reason for pair, reason in plan.questions.items()}
    stored.replace_questions(owners.values(), questions)
    for source, profiles in stored.add_registry_ids([*plan.new, *plan.amended]).items():
        refresh_links(source, profiles)
    for source in Source.values:
        if newcomers and Run.objects.current(source):  # They wait for its next run.
            refresh_links(source, (), academics=[owners[career] for career in newcomers])


def _stored_owners(plan: Plan) -> dict[Career, int]:
    """The academic of each career with stored rows, after the splits and merges that the new rows call for."""
    parts: dict[Career, list[int]] = defaultdict(list)
    for career in plan.careers:
        positions = defaultdict(list)
        for entry in career.entries:
            if entry.pk:
                positions[entry.academic].append(entry.pk)
        for academic, own in positions.items():
            if plan.homes[academic] is not career:
                academic = split_academic(Academic.objects.get(pk=academic), own, settle=False).pk
            parts[career].append(academic)
    for academics in parts.values():
        for gone in sorted(academics)[1:]:
            merge_academics(Academic.objects.get(pk=min(academics)), Academic.objects.get(pk=gone), settle=False)
    return {career: min(academics) for career, academics in parts.items()}
