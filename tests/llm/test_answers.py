import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from matching.llm.answers import Choice, NoAnswer, read
from tests.llm.stand_in import completion
from tests.shared import shared


def choice(*arguments, **more):
    return msgspec.convert(completion(*arguments, **more)[1]["choices"][0], Choice)


@pytest.mark.parametrize(
    ("chances", "probability"),
    [
        ({"Yes": 0.3, " yes": 0.2, "YES": 0.1, "No": 0.2, "Yesterday": 0.2}, 0.75),
        ({"No": 0.9, "Not": 0.09, "The": 0.001}, 0.001 / 0.901),
        ({"Yes": 0.6}, 0.6),
        ({"yes": 1, "no": 0}, 1),
    ],
)
def test_a_verdict_adds_up_the_spellings_and_allows_for_an_absent_label(chances, probability):
    assert read(choice("", "length", chances), "token").probability == pytest.approx(probability)


@pytest.mark.parametrize("chances", [None, {"I": 0.6, "No": 0.39}, {"<think>": 1}, {"Yes": 0.1, "The": 0.09}])
def test_a_model_that_was_about_to_say_something_else_gave_no_verdict(chances):
    with pytest.raises(NoAnswer, match="unreadable"):
        read(choice("No", "length", chances), "token")


@pytest.mark.parametrize("content", [None, "", "yes", "{}", '{"match": true}', '{"match": "yes, maybe"}', "[]"])
def test_json_without_a_clear_verdict_is_unreadable(content):
    with pytest.raises(NoAnswer, match="unreadable"):
        read(choice(content), "schema")


@given(st.dictionaries(st.sampled_from(["Yes", " yes", "No", "no", "The"]), st.floats(0, 1), min_size=1))
def test_any_logprobs_give_a_probability_or_no_answer(chances):
    try:
        assert 0 <= read(choice("", "length", chances), "token").probability <= 1
    except NoAnswer as fault:
        assert fault.cause == "unreadable"


@pytest.mark.parametrize(
    ("name", "form", "yes"), [("one_token_logprobs", "token", 0.391), ("json_schema", "schema", 1)]
)
def test_recorded_answers_of_llama_cpp_are_read(name, form, yes):
    body = json.loads(shared(f"data/services/llm/llamacpp_{name}.http.json").read_text())["body"]
    assert read(msgspec.convert(body["choices"][0], Choice), form).probability == pytest.approx(yes, abs=0.001)
