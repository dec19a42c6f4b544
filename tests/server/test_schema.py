"""Requests generated from the OpenAPI description, valid and not, get no 5xx."""

import os
import subprocess
import sys

from server.harness import SURVEY_TOKEN, thread

from floorfix.server.options import Options


def test_schemathesis_finds_no_server_error(radio, tmp_path):
    with thread(Options(radio.path, tmp_path / "survey", survey_token=SURVEY_TOKEN)) as client:
        arguments = [
            f"{client.base_url}/openapi.json",
            f"--header=Authorization: Bearer {SURVEY_TOKEN}",
            "--checks=not_a_server_error,response_schema_conformance",
            "--exclude-path-regex=/(build|scan)$",  # these take no input, and start other programs
            f"--max-examples={os.environ.get('FLOORFIX_EXAMPLES', 10)}",
            f"--phases=examples,fuzzing{',coverage' if 'FLOORFIX_EXAMPLES' in os.environ else ''}",
            "--seed=0",
            "--request-timeout=120",
            "--suppress-health-check=all",
        ]
        run = [
            sys.executable,
            "-X",
            "utf8",
            "-c",
            "from schemathesis.cli import schemathesis as s; s()",
            "run",
        ]
        done = subprocess.run([*run, *arguments], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
