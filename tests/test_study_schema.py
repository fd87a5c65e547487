"""The JSON Schema with which editors complete and check a study file."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from nkc.resources import get_config_directory, get_resource_root
from nkc.study.document import read_document
from nkc.study.json_schema import format_json_schema
from nkc.study.loader import load_study
from nkc.study.scalars import resolve_scalars
from nkc.study.template import SCHEMA_PATH, render_template

STUDY_FILES = [
    *sorted(get_config_directory().glob("*.yaml")),
    get_resource_root() / "docs/examples/variants.yaml",
]


def test_json_schema_is_current():
    command = "python -m nkc.study.json_schema > config/study.schema.json"
    assert SCHEMA_PATH.read_text("utf-8") == format_json_schema(), f"run: {command}"


@pytest.mark.parametrize("path", STUDY_FILES, ids=lambda path: path.name)
def test_distributed_study_is_valid_and_points_to_the_json_schema(path):
    assert load_study([path]).cells
    jsonschema.validate(resolve_scalars(read_document(path)), json.loads(SCHEMA_PATH.read_text()))
    directive = path.read_text().splitlines()[0]
    assert (path.parent / directive.partition("$schema=")[2]).resolve() == SCHEMA_PATH


@pytest.mark.parametrize(
    "text",
    [
        "instancs: 3",
        "budget: {hours: 1}",
        "search: {runs: many}",
        "grid: [{family: unrestricted, k: 2}]",
        "algorithms: [{name: a, base: boa}]",
    ],
)
def test_json_schema_rejects_an_invalid_study(text):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(text), json.loads(SCHEMA_PATH.read_text()))


def test_template_is_the_default_study_with_an_absolute_schema_uri(tmp_path):
    text = render_template()
    assert Path.from_uri(text.splitlines()[0].partition("$schema=")[2]) == SCHEMA_PATH
    (tmp_path / "study.yaml").write_text(text)
    assert load_study([tmp_path / "study.yaml"]) == load_study()
