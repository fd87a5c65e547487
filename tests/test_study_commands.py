"""`nkc init`, `run`, `status`, `estimate` and `clean`, and `nkc.run_study`."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from workspace import ROOT, TINY, Workspace, run_in_process, run_snakemake

import nkc
from nkc.__main__ import main
from nkc.pipeline.plan import Plan
from nkc.pipeline.progress import Progress
from nkc.study.loader import load_study

SMALL = {"algorithms": [], "measures": []}
UNPROVABLE = {"family": "unrestricted", "n": 40, "k": 4, "optima": {"max_steps": 1}}


@pytest.fixture
def workspace(working_directory):
    return Workspace(working_directory).write()


def count_missing_shards(*sources):
    return len(Plan(load_study([*sources, {"results": "empty"}])).missing_shards)


def test_init_writes_the_default_study_and_overwrites_nothing(workspace):
    assert main(["init", "new.yaml"]) == 0
    assert load_study(["new.yaml"]) == load_study()
    with pytest.raises(SystemExit, match="exists already"):
        main(["init"])


@pytest.mark.parametrize("name", ["difficulty", "modern", "nearest_neighbor", "unrestricted"])
def test_init_copies_the_selected_template(workspace, name):
    assert main(["init", "new.yaml", "--template", name]) == 0
    assert load_study(["new.yaml"]) == load_study([ROOT / "config" / f"{name}.yaml"])
    assert load_study(["new.yaml"]) != load_study()


def test_init_lists_the_templates_when_the_name_is_unknown(workspace, capsys):
    with pytest.raises(SystemExit):
        main(["init", "new.yaml", "--template", "../Snakefile"])
    assert "nearest_neighbor" in capsys.readouterr().err
    assert not Path("new.yaml").exists()


@pytest.mark.parametrize(
    ("words", "files", "overrides", "options"),
    [
        ("-n", "study.yaml", "", "-n"),
        ("plain -n", "plain", "", "-n"),
        ("results/runs --cores 2 a.yaml", "a.yaml", "", "results/runs --cores 2"),
        ("a.yaml --configfile b.yaml", "a.yaml b.yaml", "", ""),
        ("--configfile b.yaml -n --configfile=a.yaml", "b.yaml a.yaml", "", "-n"),
        ("--config x=b.yaml -c 1 -C y=007", "study.yaml", "x=b.yaml y=007", "-c 1"),
    ],
)
def test_run_merges_its_files_and_overrides(
    workspace, monkeypatch, words, files, overrides, options
):
    for name in ("plain", "a.yaml", "b.yaml"):
        Path(name).write_text("seed: 1")
    commands = []
    monkeypatch.setattr("snakemake.cli.main", lambda options: commands.append(shlex.join(options)))
    monkeypatch.setattr("sys.argv", [])
    main(["run", *words.split()])
    (command,) = commands
    paths = shlex.join(str(Path(name).absolute()) for name in files.split())
    assert f"--configfile {paths} {f'--config {overrides} ' * bool(overrides)}--nolock" in command
    assert command.endswith(f"Snakefile {options}".strip())


def test_run_and_status_merge_files_in_order_and_keep_text(workspace, capsys):
    Path("b.yaml").write_text("instances: 2\nstore: 2027_01_07")
    arguments = ["study.yaml", "--configfile", "b.yaml", "--config", "results=007"]
    workspace.run_module("nkc", "run", "007/optima", *arguments)
    workspace.results = Path("007")
    assert len(workspace.read_table("optima")) == 4
    assert len(list(Path("2027_01_07").glob("optima/**/*.parquet"))) == 2
    assert main(["status", *arguments]) == 0
    output = capsys.readouterr().out
    assert re.search(r"optima +2 of 2 +4 of 4 +100%", output)
    assert re.search(r"ga_uniform +0 of 2 +0 of 4 +0%", output)
    assert "007 has 2 of the study's 14 files" in output


@pytest.mark.parametrize(
    ("blocks", "expected"),
    [
        ([UNPROVABLE], "no instance was searched, so there are no runs"),
        ([UNPROVABLE, *TINY["grid"]], "2 of 6 instances were not searched"),
    ],
)
def test_unsearched_instances_are_reported(workspace, capsys, blocks, expected):
    changes = {"instances": 2, "grid": blocks, "algorithms": ["umda"], "measures": []}
    run_in_process(**changes)
    output = capsys.readouterr().err
    assert expected in output and "unrestricted, n = 40, k = 4" in output
    assert ("100% done" in output) == (len(blocks) > 1)
    workspace.write(**changes)
    main(["status"])
    assert expected in capsys.readouterr().out


def test_progress_in_a_log_is_weighted_by_estimated_time(monkeypatch, capsys):
    monkeypatch.setattr("time.monotonic", lambda: now)
    now = 0
    progress = Progress([10, 30])
    now = 60
    progress.show_finished([10])
    progress.show_finished([10])
    assert capsys.readouterr().err == "25% done (1 of 2 jobs) in 01:00; about 03:00 left\n"


def test_clean_keeps_every_recorded_study_until_it_is_dropped_by_name(workspace, capsys):
    Path("other.yaml").write_text(json.dumps(TINY | SMALL | {"seed": 2}))
    for seed, file, overrides in [
        (4, "study.yaml", {}),
        (1, "other.yaml", {}),
        (1, "study.yaml", {"seed": 3}),
        (1, "study.yaml", {}),
    ]:
        workspace.write(**SMALL, seed=seed)
        run_snakemake(config=overrides, configfiles=[file], until={"tables"})

    def count_missing_by_seed():
        return [count_missing_shards("study.yaml", {"seed": seed}) for seed in (1, 2, 3, 4)]

    main(["clean"])
    output = capsys.readouterr().out
    assert re.search(r"other\.yaml +4 .*study\.yaml --config seed=3 +4 ", output, re.DOTALL)
    assert re.search(r"total +4 .*\nNothing was removed", output)
    assert count_missing_by_seed() == [0, 0, 0, 0]
    main(["clean", "--yes"])
    assert count_missing_by_seed() == [0, 0, 0, 4]
    with pytest.raises(SystemExit, match=r"Did you mean 'other\.yaml'"):
        main(["clean", "--yes", "--drop", "other.yml"])
    main(["clean", "--yes", "--drop", "study.yaml --config seed=3"])
    assert count_missing_by_seed() == [0, 0, 4, 4]
    main(["clean", "other.yaml", "--yes", "--drop", "other.yaml"])
    assert count_missing_by_seed() == [0, 4, 4, 4]


def test_clean_keeps_unrecorded_shards_and_rows_that_a_study_can_reuse(workspace):
    shutil.copytree(ROOT / "tests/data/format_1/optima", "results/optima")
    run_snakemake(configfiles=["study.yaml"], targets={"results/optima"})
    workspace.write(instances=6)
    main(["clean", "--yes"])
    assert sorted(path.name for path in workspace.read_inodes()) == [
        "0-2.parquet",
        *["0-4.parquet"] * 2,
    ]
    main(["clean", "--yes", "--drop", "unrecorded"])
    assert {path.name for path in workspace.read_inodes()} == {"0-4.parquet"}
    run_snakemake(configfiles=["study.yaml"], targets={"results/optima"})
    assert run_snakemake(configfiles=["study.yaml"], targets={"results/optima"}) == []
    main(["clean", "--yes"])
    assert {path.name for path in workspace.read_inodes()} == {"0-6.parquet"}


def test_estimate_stores_nothing_and_predicts_the_disk(workspace, capsys):
    changes = {"grid": {"family": "nearest_neighbor", "n": 16, "k": 5}, "algorithms": ["umda"]}
    workspace.write(**changes)
    assert main(["estimate", "study.yaml", "--config", "instances=5e2", "--seconds", "30"]) == 0
    assert [path.name for path in Path().iterdir()] == ["study.yaml"]
    megabytes = float(re.search(r"total +\S+ s +(\S+) MB", capsys.readouterr().out)[1])
    run_in_process(instances=500, **changes)
    size = sum(path.stat().st_size for path in workspace.read_inodes())
    assert megabytes * 1e6 == pytest.approx(size, rel=0.15)


def test_estimate_interrupts_an_instance_at_its_time_limit(workspace, capsys):
    # Without the interruption, this one instance takes many minutes.
    block = {"family": "unrestricted", "n": 1000, "k": 6, "optima": {"unproven": True}}
    workspace.write(grid=block, algorithms=["hboa"])
    assert main(["estimate", "--seconds", "1"]) == 0
    output = capsys.readouterr().out
    assert re.search(r"No instance finished within the time limit .*optima, hboa", output)


def test_study_that_an_algorithm_cannot_run_is_refused_before_any_job(workspace):
    with pytest.raises(SystemExit, match=r"hboa.*20,?000|20,?000.*hboa"):
        run_in_process(grid={"family": "nearest_neighbor", "n": 20_000, "k": 2})
    assert not workspace.results.exists() and not workspace.read_inodes()


def test_run_study_returns_results_and_reports_progress(working_directory, capsys):
    study = TINY | {"algorithms": ["hboa"], "measures": [], "store": Path("1e3")}
    results = nkc.run_study(study, cores=2, report=False, options=["--config", "results=007"])
    assert Path("1e3/optima").is_dir()
    assert results.scan("bisections").collect()["solved"].to_list() == [True] * 8
    assert results.directory == working_directory / "007"
    assert "100% done (3 of 3 jobs)" in capsys.readouterr().err


def test_run_study_raises_the_error_of_the_study_or_of_its_job(workspace):
    with pytest.raises(nkc.InputError, match="Did you mean 'hboa'"):
        nkc.run_study({"algorithms": ["hbao"]})
    Path("mine.py").write_text("def optimize(problem, rng):\n    raise KeyError('oops')")
    workspace.write(algorithms=[{"name": "mine", "python": "mine.py:optimize"}])
    with pytest.raises(nkc.InputError, match=r"(?s)mine failed on .*KeyError: 'oops'"):
        nkc.run_study("study.yaml", progress=False, options=["results/runs"])
