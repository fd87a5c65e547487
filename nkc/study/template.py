"""The study files that `nkc init` writes."""

import re

from nkc.resources import get_config_directory
from nkc.study.document import DEFAULT_STUDY

SCHEMA_PATH = get_config_directory() / "study.schema.json"
DEFAULT_TEMPLATE = DEFAULT_STUDY.stem


def list_templates() -> list[str]:
    return sorted(path.stem for path in get_config_directory().glob("*.yaml"))


def render_template(name: str = DEFAULT_TEMPLATE) -> str:
    """Returns a distributed study, with its editor directive pointing to the installed schema."""
    text = (get_config_directory() / f"{name}.yaml").read_text("utf-8")
    directive = f"$schema={SCHEMA_PATH.as_uri()}"
    return re.sub(r"\$schema=.*", lambda _: directive, text, count=1)
