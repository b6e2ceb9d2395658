"""A run's options, as a form and in words."""

from typing import Any

import msgspec
from django import forms
from django.utils.translation import gettext_lazy as _

from annotation.views.office.forms import year_field
from matching.cascade import Options, read_options
from matching.llm.server import is_configured
from matching.models import Source
from matching.papers.reading import paper_counts


class PercentField(forms.FloatField):
    """Takes 1.5, 1,5 or 1.5%."""

    widget = forms.TextInput({"inputmode": "decimal", "class": "short"})

    def to_python(self, value: Any) -> Any:
        return super().to_python((value or "").replace(",", ".").rstrip("% "))


DEFAULTS = Options()
ASKING = ("auto", "lead", "llm", "llm-enriched")
ENRICHED = ("lead", "llm-enriched")
# An option → the methods that heed it
HEEDED_BY = {
    "error": ("auto",),
    "threshold": ("coupling", *ENRICHED),
    "first_year": ("coupling", *ENRICHED),
    "last_year": ("coupling", *ENRICHED),
    "level": ("spreading",),
    "enrichment": ENRICHED,
    "metadata": ASKING,
    "sample": ASKING,
    "answers": ASKING,
}


class RunForm(forms.Form):
    source = forms.ChoiceField(label=_("Source"), choices=Source.choices)
    method = forms.ChoiceField(
        label=_("Method"),
        choices=[
            ("auto", _("auto: learns from the seeds (recommended)")),
            ("lead", _("lead: the paper's cascade of coupling and LLM")),
            ("coupling", _("coupling: shared references alone")),
            ("spreading", _("spreading: co-authors alone")),
            ("llm", _("llm: the language model alone")),
            ("llm-enriched", _("llm-enriched: the language model, shown the evidence")),
        ],
    )
    error = PercentField(
        label=_("Accepted error (%)"),
        initial=f"{100 * DEFAULTS.error:g}",
        min_value=0.001,
        max_value=25,
        help_text=_("The share of automatic decisions that may be wrong. A lower one sends more cases to curators."),
    )
    threshold = PercentField(
        label=_("Overlap above which a profile matches (%)"),
        initial=f"{100 * DEFAULTS.threshold:g}",
        min_value=0,
        max_value=100,
    )
    first_year = year_field(
        _("First year of references"), help_text=_("If both are empty: the papers' last eight years.")
    )
    last_year = year_field(_("Last year of references"))
    level = forms.ChoiceField(
        label=_("Labels to spread"), choices=[("area", _("Areas")), ("group", _("Groups")), ("field", _("Fields"))]
    )
    enrichment = forms.ChoiceField(
        label=_("Evidence shown to the LLM"),
        choices=[("both", _("Coupling and spreading")), ("coupling", _("Coupling")), ("spreading", _("Spreading"))],
    )
    metadata = forms.ChoiceField(
        label=_("What the LLM reads"),
        choices=[
            ("titles", _("Keywords and titles")),
            ("keywords", _("Keywords")),
            ("abstracts", _("Keywords, titles and abstracts")),
        ],
    )
    sample = forms.IntegerField(
        label=_("Papers shown of each profile"),
        required=False,
        min_value=1,
        max_value=100_000,
        help_text=_("If empty: all."),
    )
    answers = forms.ChoiceField(
        label=_("How the LLM answers"),
        choices=[("token", _("With one token")), ("generated", _("With reasoning first, as in the paper"))],
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, methods in HEEDED_BY.items():
            self.fields[name].required = False
            self.fields[name].widget.attrs |= {"data-when": "method", "data-is": " ".join(methods)}
        # The page hides what the chosen method ignores, so a slip there must not stop the run.
        if self.is_bound:
            self.data = {name: value for name, value in self.data.items() if _heeds(self.data.get("method"), name)}

    def papers_options(self) -> list[forms.BoundField]:
        return [self[name] for name in HEEDED_BY if name != "error"]

    def clean(self) -> None:
        given = self.cleaned_data
        if "source" in given and not paper_counts()[given["source"]]:
            self.add_error("source", _("There are no papers of this source: import or harvest some first."))
        if given.get("method") in ("llm", "llm-enriched") and not is_configured():
            self.add_error("method", _("This method needs an LLM, and the server has none set."))
        first, last = given.get("first_year"), given.get("last_year")
        if not self.errors and (bool(first) != bool(last) or (first or 0) > (last or 0)):
            self.add_error("last_year", _("Give both years, the earlier one first, or neither."))

    def options(self) -> Options:
        given = {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}
        given |= {name: round(given[name] / 100, 10) for name in ("error", "threshold") if name in given}
        if "first_year" in given:
            given["years"] = given["first_year"], given["last_year"]
        return read_options({name: given[name] for name in Options.__struct_fields__ if name in given})

    @classmethod
    def describe(cls, options: dict[str, Any], *, with_llm: bool) -> list[tuple[Any, Any]]:
        """The options that a run heeded, in this form's words."""
        values = msgspec.to_builtins(DEFAULTS) | options
        values |= {name: f"{100 * values[name]:g}" for name in ("error", "threshold")}
        values["first_year"], values["last_year"] = values["years"] or (None, None)
        return [
            (field.label, dict(getattr(field, "choices", ())).get(values[name], values[name]))
            for name, field in cls.base_fields.items()
            if values.get(name) is not None
            and _heeds(values["method"], name)
            and (with_llm or HEEDED_BY.get(name) != ASKING)
        ]


def _heeds(method: str | None, option: str) -> bool:
    return option not in HEEDED_BY or method in HEEDED_BY[option]
