import json

import pytest
import typer
from typer.testing import CliRunner

from mimicap.pipeline.cli.recast import recast
from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.recasting import api


def run(*arguments):
    app = typer.Typer()
    app.command()(recast)
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False)


def test_sentences_go_to_standard_output_and_notes_to_standard_error():
    result = run("A man rides a horse on a beach", "--like", "Senator Visits Factory", "--like", "Is a cat on a mat?")
    assert result.stdout.splitlines()[0] == "Man Rides Horse"
    assert len(result.stdout.splitlines()) == 2
    assert "Left out: beach." in result.stderr


def test_json_and_never():
    result = run("A man rides a brown horse", "--like", "A clerk stamped a long form.", "--never", "brown", "--json")
    row = json.loads(result.stdout)
    assert (row["sentence"], row["caption"], row["form"]) == ("A man rode a horse.", "a man rode a horse", "same")


def test_a_negative_weight_is_refused():
    with pytest.raises(MimicapError, match="content_weight"):
        api.recast("A dog runs", "Cats sleep.", content_weight=-1)
