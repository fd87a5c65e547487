"""`nkc estimate`: projects a study's CPU time and disk from a pilot that stores nothing."""

import os
from argparse import ArgumentParser, Namespace
from collections import defaultdict

import numpy as np

from nkc.cli.study_arguments import add_study_arguments, load_selected_study
from nkc.core.formatting import format_count
from nkc.core.validation import validate_integer
from nkc.errors import InputError
from nkc.pipeline import jobs
from nkc.pipeline.formatting import format_duration, format_size, format_table
from nkc.pipeline.pilot import run_pilot
from nkc.pipeline.plan import Plan, PlanOptions
from nkc.pipeline.shards import FILE_SECONDS

_MAX_PILOT_SECONDS = 10**6


def add_arguments(parser: ArgumentParser) -> None:
    add_study_arguments(parser)
    parser.add_argument(
        "--seconds", type=float, default=15, help="the pilot's time limit (default: 15)"
    )
    parser.add_argument(
        "--cores",
        type=int,
        default=os.process_cpu_count() or 1,
        help="for the elapsed time (default: all)",
    )


def main(arguments: Namespace) -> int:
    cores = validate_integer("--cores", arguments.cores, 1, 10**6)
    if not 0 < arguments.seconds <= _MAX_PILOT_SECONDS:
        raise InputError(f"--seconds must be above 0 and at most 1e6, not {arguments.seconds:g}")
    plan = Plan(load_selected_study(arguments.study, arguments), PlanOptions(slot_count=cores))
    samples = run_pilot(plan.all_series, arguments.seconds)

    # By stage: the CPU seconds and bytes of the whole study, then of its missing shards.
    totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(4))
    for shards, columns in ((plan.shards, slice(0, 2)), (plan.missing_shards, slice(2, 4))):
        for shard in shards:
            sample, count = samples[shard.series], shard.stop - shard.start
            totals[shard.series.label][columns] += (
                count * sample.instance_seconds + FILE_SECONDS,
                count * sample.instance_bytes + sample.file_bytes,
            )
    job_seconds = plan.study.job_seconds or jobs.choose_job_seconds(plan.shards, cores, False)
    all_jobs = jobs.pack_jobs(plan.shards, job_seconds, plan.store)
    startup = np.array([len(all_jobs), 0, len(plan.pending_jobs), 0]) * jobs.STARTUP_SECONDS
    total = sum(totals.values(), startup)
    rows = [
        (name, format_duration(v[0]), format_size(v[1]), format_duration(v[2]), format_size(v[3]))
        for name, v in (*totals.items(), ("starting jobs", startup), ("total", total))
    ]
    print(format_table([("stage", "CPU time", "disk", "time to go", "disk to go"), *rows]))
    row_count = sum(sample.instance_count for sample in samples.values())
    print(
        f"\nThat leaves about {format_duration(total[2] / cores)} on "
        f"{format_count(cores, 'core')}, and then the report."
        f"\nNo job requests more than {max(j.get_megabytes(1) for j in all_jobs):,} MB of memory."
        f"\nThe pilot timed {format_count(row_count, 'row')}; "
        "search times vary widely, so a longer one (--seconds) is more accurate."
    )
    if untimed := [series for series, sample in samples.items() if not sample.instance_count]:
        labels = ", ".join(dict.fromkeys(series.label for series in untimed))
        print(
            f"No instance finished within the time limit in {len(untimed):,} of {len(samples):,} "
            f"stages and cells ({labels}; the first is {untimed[0].stage.cell}). Their figures "
            "come from formulas, and can be far too low."
        )
    return 0
