import os

import schemathesis
from django.core.wsgi import get_wsgi_application
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from annotation.api.reference import openapi
from tests.api.conftest import Api

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 6))  # for each endpoint


def test_the_schema_is_valid_and_made_without_a_warning(viewer):
    GENERATOR_STATS.reset()
    openapi.cache_clear()
    validate_schema(Api(viewer).read("schema"))
    assert not GENERATOR_STATS


def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(transactional_db, world, admin):
    api = Api(admin)
    schema = schemathesis.openapi.from_dict(api.read("schema"))
    schema.app = get_wsgi_application()
    ids = {"academics": world.ada.uid, "cases": world.case.pk, "judgements": world.judgement.pk}
    ids |= {"runs": world.run.job_id, "releases": world.release.pk}
    statuses = []

    for operation in (found.ok() for found in schema.get_all_operations()):

        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(operation.as_strategy() | operation.as_strategy(generation_mode=GenerationMode.NEGATIVE), st.booleans())
        def call(case, invented):
            # Random ids find nothing, and so would leave most of the code unreached.
            if not invented:
                case.path_parameters = {name: ids[case.path.split("/")[2]] for name in case.path_parameters or ()}
                if isinstance(case.body, dict) and "academic" in case.body:
                    case.body["academic"] = world.ada.uid
                case.headers["Idempotency-Key"] = str(len(statuses))
            response = case.call(headers={"Authorization": f"Bearer {api.secret}"})
            statuses.append(response.status_code)
            case.validate_response(response, [not_a_server_error, status_code_conformance, response_schema_conformance])

        call()
    print(f"{len(statuses)} requests:", {status: statuses.count(status) for status in sorted(set(statuses))})
    assert {200, 400} <= set(statuses) and 401 not in statuses
