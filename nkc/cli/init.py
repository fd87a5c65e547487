"""`nkc init`: writes a copy of a distributed study."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from nkc.cli.study_arguments import LOCAL_STUDY
from nkc.errors import InputError
from nkc.study.template import DEFAULT_TEMPLATE, list_templates, render_template


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "study", nargs="?", type=Path, default=LOCAL_STUDY, help="default: %(default)s"
    )
    parser.add_argument(
        "--template",
        choices=list_templates(),
        default=DEFAULT_TEMPLATE,
        help="the study to copy; default: %(default)s, the default study",
    )


def main(arguments: Namespace) -> int:
    path: Path = arguments.study
    if path.is_dir():
        path /= LOCAL_STUDY
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(render_template(arguments.template).encode())
    except FileExistsError:
        raise InputError(f"{path} exists already; name another file") from None
    print(f"Wrote {path}. Edit it, then: nkc run {shlex.quote(str(path))}")
    return 0
