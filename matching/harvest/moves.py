"""Following merged, split and vanished profiles. Verdicts and releases are never changed; cases are reopened."""

from collections import defaultdict

from matching.database import chunks
from matching.harvest.asking import Harvester
from matching.harvest.sightings import bears_name
from matching.links import changing_links, refresh_links
from matching.models import Academic, Doubt, Link, Move, Nomination, Profile, RegistryId, Verdict
from matching.profiles import profile_ids

Reason, Answer = Doubt.Reason, Verdict.Answer


def follow_moves(harvester: Harvester) -> None:
    """Old moves are followed again too, since a registry imported later may give a retired id."""
    source = harvester.scope.source
    moves: dict[str, list[Move]] = defaultdict(list)
    for move in Move.objects.filter(source=source).order_by("pk"):
        moves[move.old].append(move)
    for number, olds in enumerate(chunks(moves, 50)):
        harvester.report("Following merged and split profiles", number * 50, len(moves))
        with changing_links():
            harvester.work.check()
            rows = profile_ids(source, {id for old in olds for move in moves[old] for id in (old, move.new) if id})
            doubts = [doubt for old in olds for doubt in _follow(harvester, moves[old], rows)]
            Doubt.objects.bulk_create(
                {(doubt.academic_id, doubt.profile_id, doubt.reason): doubt for doubt in doubts}.values(),
                update_conflicts=True,
                unique_fields=["academic", "profile", "reason"],
                update_fields=["raised_at"],
            )
            Move.objects.filter(source=source, old__in=olds).update(followed=True)
            reopened = {doubt.academic_id for doubt in doubts}
            refresh_links(source, set(rows.values()), reopened)
        harvester.count(cases_reopened=len(reopened))


def _follow(harvester: Harvester, moves: list[Move], rows: dict[str, int]) -> list[Doubt]:
    """Hands one profile's claims on to its heirs, and gives the doubts that this raises."""
    old = rows[moves[0].old]
    heirs = {move.new: rows[move.new] for move in moves if move.new}
    retired = len(heirs) < len(moves)
    reason = Reason.GONE if not heirs else Reason.MERGED if retired and len(heirs) == 1 else Reason.SPLIT

    judged = dict(Verdict.objects.filter(profile=old).values_list("academic", "answer"))
    given = set(RegistryId.objects.filter(profile=old).values_list("academic", flat=True))
    others = {*Link.objects.filter(profile=old).values_list("academic", flat=True)}
    others.update(Nomination.objects.filter(profile=old).values_list("academic", flat=True))
    concerned = judged.keys() | given | others
    nominations = [Nomination(academic_id=one, profile_id=heir) for one in concerned for heir in heirs.values()]
    Nomination.objects.bulk_create(nominations, ignore_conflicts=True)
    if retired:
        Profile.objects.get(pk=old).successors.add(*heirs.values())
        Nomination.objects.filter(profile=old).delete()

    affected = judged.keys() | given
    on_heirs = list(Verdict.objects.filter(profile__in=heirs.values()).values_list("academic", "profile", "answer"))
    if reason == Reason.MERGED:
        ((heir_id, heir),) = heirs.items()
        on_heir = {academic: answer for academic, _, answer in on_heirs}
        # Two profiles that a curator had put on the same side have become one: nothing is left to ask.
        affected -= {one for one, answer in judged.items() if answer == on_heir.get(one) in (Answer.YES, Answer.NO)}
        for academic in Academic.objects.filter(pk__in=given - judged.keys()):
            if bears_name(harvester.scope.source, heir_id, academic):
                RegistryId.objects.get_or_create(academic=academic, profile_id=heir)
                if on_heir.get(academic.pk, Answer.YES) == Answer.YES:
                    affected.discard(academic.pk)
    if all(move.followed for move in moves):
        return []
    if concerned:
        harvester.count(**{f"profiles_{reason.value}": 1})
    # Whoever was confirmed as an heir's owner now has papers that no curator has seen as theirs.
    return [Doubt(academic_id=academic, profile_id=old, reason=reason) for academic in affected] + [
        Doubt(academic_id=academic, profile_id=heir, reason=Reason.MERGED)
        for academic, heir, answer in on_heirs
        if answer == Answer.YES and academic not in judged.keys() | given
    ]
