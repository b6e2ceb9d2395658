"""Findings in words. Each kind that a method reports has its sentence here, with the numbers' denominators."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from annotation.dossier.careers import span
from matching.llm.answers import Cause
from matching.registry.fields import name_of
from matching.registry.universities import university_name

Values = Mapping[str, Any]
FEW_SEEDS = 10


class Sentence(NamedTuple):
    kind: str
    text: str
    stance: str


def in_words(findings: Sequence[Values], columns: Sequence[str] = ()) -> list[Sentence]:
    """In the order of SENTENCES, so that columns line up. The profiles in `columns` are called by their number.

    The language model's opinion is no evidence, and is left out.
    """
    context = {"columns": columns, "universities": values_of(findings, "university").get("universities", ())}
    sentences = (
        Sentence(kind, text, finding["stance"])
        for kind, words in SENTENCES.items()
        for finding in findings
        if finding["kind"] == kind and (text := words(context | finding["values"]))
    )
    return list(dict.fromkeys(sentences))


def values_of(findings: Sequence[Values], kind: str) -> dict[str, Any]:
    return next((finding["values"] for finding in findings if finding["kind"] == kind), {})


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
    if not values["field"]:
        return _("The academic’s field is unknown, so references cannot be compared")
    if not values["total"]:
        return _("No references to compare")
    sentence = ngettext(
        "%(shared)s of %(total)s references is also cited in %(field)s",
        "%(shared)s of %(total)s references are also cited in %(field)s",
        values["shared"],
    )
    return _fill(sentence, values)


def _field(values: Values) -> str:
    if not values["best"]:
        return _("Too few known profiles to tell which field its topics fit")
    if not values["field"]:
        return _fill(_("Of %(fields)s fields, its topics fit %(best)s best"), values)
    if values["rank"] == 1:
        return _fill(_("Of %(fields)s fields, its topics fit this one best"), values)
    words = _fill(_("Topics fit %(best)s best; this field ranks %(rank)s of %(fields)s"), values)
    if values["seeds"] >= FEW_SEEDS:
        return words
    few = ngettext("with %(seeds)s known profile", "with %(seeds)s known profiles", values["seeds"])
    return f"{words}, {_fill(few, values)}"


def _coauthors(values: Values) -> str:
    sentence = ngettext(
        "A known co-author from this field on %(shared)s of %(total)s paper",
        "A known co-author from this field on %(shared)s of %(total)s papers",
        values["total"],
    )
    return _fill(sentence, values) if values["field"] else ""


def _sibling(values: Values) -> str:
    sentence = _(
        "Shares %(coauthors)s of %(of_coauthors)s co-authors and %(references)s of %(of_references)s references"
        " with %(other)s"
    )
    profile, columns = values["profile"], values["columns"]
    other = _("confirmed profile %(profile)s") if values["confirmed"] else _("profile %(profile)s")
    words = _fill(
        sentence, values, other=other % {"profile": columns.index(profile) + 1 if profile in columns else profile}
    )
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
        "%(names)s on %(papers)s of %(total)s paper", "%(names)s on %(papers)s of %(total)s papers", values["total"]
    )
    words = _fill(sentence, values, names=_(" or ").join(map(university_name, values["universities"])))
    return words + ", " + _fill(_("its city on %(city)s"), values) if values["city"] > values["papers"] else words


def _years(values: Values) -> str:
    if len(values["universities"]) == 1:
        sentence = _("Papers %(papers)s, registry %(career)s")
    else:
        sentence = _("%(university)s: papers %(papers)s, registry %(career)s")
    return sentence % {
        "university": university_name(values["university"]),
        "papers": span([values["first"], values["last"]]),
        "career": span([values["career_first"], values["career_last"]]),
    }


def _name(values: Values) -> str:
    fits = {
        "none": _("Another name"),
        "loose": _("A loose fit"),
        "initials": _("Initials only"),
        "part_of_surname": _("Part of the surname"),
        "swapped": _("Name and surname swapped"),
        "first_name": _("The same first name"),
        "exact": _("The same name"),
    }
    sentence = ngettext(
        "%(fit)s on %(papers)s of %(total)s paper", "%(fit)s on %(papers)s of %(total)s papers", values["total"]
    )
    signed = _fill(sentence, values, fit=fits[values["fit"]])
    if values["surname_count"] > 1:
        return signed + "; " + _fill(_("%(surname_count)s academics have the surname"), values)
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
    levels = {"field": _("field"), "group": _("group of fields"), "area": _("area")}
    if values["best"] == values["own"]:
        sentence = _("Its co-authors point to this %(level)s, with %(share)s of their weight")
    else:
        sentence = _("Its co-authors point to %(best)s; this %(level)s has %(share)s of their weight")
    return _fill(sentence, values, level=levels[values["level"]], share=f"{values['share']:.0%}")


def _mixed(values: Values) -> str:
    sizes = " + ".join(intcomma(len(group)) for group in values["groups"])
    return _fill(_("Its %(papers)s papers fall into unrelated groups: %(sizes)s"), values, sizes=sizes)


def _llm_failure(values: Values) -> str:
    if values["cause"] in (Cause.CUT_OFF, Cause.UNREADABLE):
        return _("The language model’s answer could not be read")
    if values["cause"] == Cause.TOO_LONG:
        return _("The question was too long for the language model")
    return _("The language model’s server did not answer")


SENTENCES: dict[str, Callable[[Values], str]] = {
    "orcid": _orcid,
    "references": _references,
    "field": _field,
    "spreading": _spreading,
    "sibling": _sibling,
    "namesake": _namesake,
    "mixed": _mixed,
    "llm_failure": _llm_failure,
    "university": _university,
    "years": _years,
    "coauthors": _coauthors,
    "name": _name,
}
