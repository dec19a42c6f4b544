import re
import stat
import sys
from dataclasses import replace

import pytest
from server.harness import SURVEY_TOKEN, TOKEN, bearer, thread

from floorfix import FloorfixError
from floorfix.server.options import Options
from floorfix.server.tokens import with_tokens


@pytest.fixture(scope="module")
def proxied(radio, tmp_path_factory):
    survey, url = tmp_path_factory.mktemp("survey"), "https://find.example.org/office"
    with thread(
        Options(radio.path, survey, token=TOKEN, survey_token=SURVEY_TOKEN, public_url=url)
    ) as client:
        del client.headers["Authorization"]
        yield client


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"X-Forwarded-For": "203.0.113.9"}, 403),
    ],
)
def test_a_local_server_answers_only_its_own_page(radio_client, headers, status):
    assert radio_client.get("/v1/site", headers=headers).status_code == status


def test_every_endpoint_needs_its_token(proxied):
    paths = proxied.get("/openapi.json").json()["paths"]
    del paths["/health"]
    assert len(paths) > 15
    for template, methods in paths.items():
        for method in methods:
            path = re.sub(r"{\w+}", "0", template)
            for headers in ({}, bearer("wrong"), bearer("")):
                refused = proxied.request(method, path, headers={k: v.strip() for k, v in headers.items()})
                assert refused.status_code == 401 or "keyInvalid" in refused.text, path
            as_visitor = proxied.request(method, path, headers=bearer(TOKEN)).status_code
            assert (as_visitor == 403) == path.startswith("/v1/survey") and as_visitor != 401, path
    assert proxied.get("/v1/site", headers=bearer(SURVEY_TOKEN)).status_code == 200
    assert proxied.get("/health", headers={"Host": "balancer"}).status_code == 200


def test_only_the_named_proxy_gets_through(proxied):
    headers = bearer(TOKEN) | {"Origin": "https://find.example.org", "X-Forwarded-For": "203.0.113.9"}
    for host, status in (("find.example.org", 200), ("10.0.0.5:8000", 200), ("other.example", 403)):
        assert proxied.get("/v1/site", headers=headers | {"Host": host}).status_code == status


def test_without_survey_mode_nothing_can_be_changed(radio_client):
    assert radio_client.get("/v1/survey").status_code == 404


def test_tokens_are_made_when_needed_and_kept(tmp_path):
    local = Options(tmp_path / "a.site")
    assert with_tokens(local) == local and not any(tmp_path.iterdir())
    assert with_tokens(replace(local, public_url="https://find.example.org")).token
    exposed = replace(local, host="0.0.0.0", survey=tmp_path)
    first = with_tokens(exposed)
    assert len({first.token, first.survey_token, ""}) == 3 and with_tokens(exposed) == first
    assert sys.platform == "win32" or stat.S_IMODE((tmp_path / "a.site.tokens").stat().st_mode) == 0o600
    with pytest.raises(FloorfixError, match="12 characters"):
        with_tokens(replace(exposed, token="1234"))
    with pytest.raises(FloorfixError, match="must differ"):
        with_tokens(replace(exposed, token=TOKEN, survey_token=TOKEN))
