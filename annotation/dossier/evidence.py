"""Findings in words. Each kind that a method reports has its sentence here, with the numbers' denominators."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from annotation.dossier.careers import span
from matching.methods.problem import Stance
from matching.registry.fields import name_of
from matching.registry.universities import university_name

Values = Mapping[str, Any]
ORDER = (Stance.AGAINST, Stance.FOR, Stance.THIN, Stance.NEUTRAL)


class Sentence(NamedTuple):
    text: str
    stance: str


def in_words(findings: Iterable[Values]) -> list[Sentence]:
    """Contrary evidence first. The language model's opinion is no evidence, and is left out."""
    sentences = [
        Sentence(text, finding["stance"])
        for finding in findings
        if (words := SENTENCES.get(finding["kind"])) and (text := words(finding["values"]))
    ]
    return sorted(sentences, key=lambda sentence: ORDER.index(Stance(sentence.stance)))


def field_name(code: str) -> str:
    return name_of(code, (get_language() or "en")[:2])


def percent(probability: float) -> str:
    """Never 0% or 100%: no method is that sure."""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"


def _fill(sentence: str, values: Values, **more: Any) -> str:
    shown = {name: intcomma(value) if type(value) is int else value for name, value in values.items()}
    for name in ("field", "best", "own"):
        if name in values:
            shown[name] = field_name(values[name]) or _("an unknown field")
    return sentence % (shown | more)


def _references(values: Values) -> str:
    if not values["total"]:
        return _("No references to compare")
    sentence = ngettext(
        "%(shared)s of %(total)s reference is also cited in %(field)s",
        "%(shared)s of %(total)s references are also cited in %(field)s",
        values["total"],
    )
    return _fill(sentence, values)


def _field(values: Values) -> str:
    if not values["best"]:
        return _("Too few known profiles to tell which field its topics fit")
    if values["rank"] == 1:
        return _fill(_("Of %(fields)s fields, its topics fit this one best"), values)
    sentence = ngettext(
        "Topics fit %(best)s best; this field ranks %(rank)s of %(fields)s (%(seeds)s known profile)",
        "Topics fit %(best)s best; this field ranks %(rank)s of %(fields)s (%(seeds)s known profiles)",
        values["seeds"],
    )
    return _fill(sentence, values)


def _coauthors(values: Values) -> str:
    sentence = ngettext(
        "%(shared)s of %(total)s paper has a known co-author of this field",
        "%(shared)s of %(total)s papers have a known co-author of this field",
        values["total"],
    )
    return _fill(sentence, values)


def _sibling(values: Values) -> str:
    sentence = _(
        "Shares %(coauthors)s of %(of_coauthors)s co-authors and %(references)s of %(of_references)s references"
        " with %(other)s"
    )
    other = _("confirmed profile %(profile)s") if values["confirmed"] else _("profile %(profile)s")
    words = _fill(sentence, values, other=other % values)
    if values["together"]:
        both = ngettext("%(together)s paper lists both", "%(together)s papers list both", values["together"])
        return f"{words}; {_fill(both, values)}"
    return words


def _university(values: Values) -> str:
    if not values["total"]:
        return _("No paper gives an affiliation")
    if not values["universities"]:
        return ""
    sentence = ngettext(
        "%(papers)s of %(total)s paper names %(names)s",
        "%(papers)s of %(total)s papers name %(names)s",
        values["total"],
    )
    words = _fill(sentence, values, names=_(" or ").join(map(university_name, values["universities"])))
    if values["city"] > values["papers"]:
        city = ngettext("%(city)s is from its city", "%(city)s are from its city", values["city"])
        return f"{words}; {_fill(city, values)}"
    return words


def _years(values: Values) -> str:
    return _("Papers from %(university)s in %(papers)s; listed there in %(career)s") % {
        "university": university_name(values["university"]),
        "papers": span([values["first"], values["last"]]),
        "career": span([values["career_first"], values["career_last"]]),
    }


def _name(values: Values) -> str:
    fits = {
        "none": _("another name"),
        "loose": _("a loose fit"),
        "initials": _("initials only"),
        "part_of_surname": _("part of the surname"),
        "swapped": _("name and surname swapped"),
        "first_name": _("the same first name"),
        "exact": _("the same name"),
    }
    signed = _fill(_("“%(printed)s” on %(papers)s of %(total)s: %(fit)s"), values, fit=fits[values["fit"]])
    if values["surname_count"] > 1:
        return f"{signed}; {_fill(_('%(surname_count)s academics have this surname'), values)}"
    return signed


def _orcid(values: Values) -> str:
    if values["same"]:
        return _("The same ORCID iD as in the registry, %(profile)s") % values
    return _("ORCID iD %(profile)s, but the registry gives %(academic)s") % values


def _namesake(values: Values) -> str:
    sentence = ngettext(
        "A namesake could own it (%(chance)s): %(field)s, %(place)s",
        "%(academics)s namesakes could own it; likeliest (%(chance)s): %(field)s, %(place)s",
        values["academics"],
    )
    return _fill(sentence, values, chance=percent(values["probability"]), place=university_name(values["university"]))


def _spreading(values: Values) -> str:
    if not values["best"]:
        return _("No chain of co-authors leads to a known profile")
    if values["best"] == values["own"]:
        return _fill(_("Its network of co-authors points to %(best)s, the academic’s own"), values)
    return _fill(_("Its network of co-authors points to %(best)s, not to %(own)s"), values)


def _mixed(values: Values) -> str:
    sizes = " + ".join(intcomma(len(group)) for group in values["groups"])
    return _fill(_("Its %(papers)s papers fall into unrelated groups: %(sizes)s"), values, sizes=sizes)


def _llm_failure(values: Values) -> str:
    return _("The language model gave no usable answer")


SENTENCES: dict[str, Callable[[Values], str]] = {
    "references": _references,
    "field": _field,
    "coauthors": _coauthors,
    "sibling": _sibling,
    "university": _university,
    "years": _years,
    "name": _name,
    "orcid": _orcid,
    "namesake": _namesake,
    "spreading": _spreading,
    "mixed": _mixed,
    "llm_failure": _llm_failure,
}
