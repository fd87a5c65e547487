"""Collects the results of config/modern.yaml for docs/comparison.md.

    python -m benchmarks.comparison results-modern

writes docs/comparison.csv, copies the README's figure to docs/figures/ and prints the best
algorithms of each cell.
"""

import argparse
import shutil
from pathlib import Path

import polars as pl

from nkc.analysis.schema import CELL

KEY = [*CELL, "unit"]
FIGURE = "nearest_neighbor-fixed_budget_by_queries.svg"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("results", type=Path, help="the finished study's directory")
    parser.add_argument("--docs", type=Path, default=Path("docs"))
    options = parser.parse_args()
    if not (options.results / "figures" / FIGURE).is_file():
        parser.error(f"{options.results} has no figure {FIGURE}; run config/modern.yaml")

    summary = summarize_cells(options.results / "aggregates")
    summary.write_csv(options.docs / "comparison.csv")
    shutil.copyfile(options.results / "figures" / FIGURE, options.docs / "figures" / FIGURE)
    best = summary.filter(~pl.col("worse_than_first"))
    for cell, rows in best.group_by(KEY, maintain_order=True):
        print(*cell, dict(rows.select("algorithm", "mean_rank").iter_rows()))


def summarize_cells(aggregates_directory: Path) -> pl.DataFrame:
    """Returns one row per cell and algorithm, ranked in the unit of the cell's budget."""
    ranking, tests, scaling = (
        pl.read_parquet(aggregates_directory / f"{name}.parquet", glob=False)
        for name in ("ranking", "pairwise_tests", "scaling")
    )
    ranking = ranking.filter("limited", pl.col("suite").is_not_null()).sort(*KEY, "rank")
    first = ranking.group_by(KEY).agg(better=pl.col("algorithm").first())
    loser = pl.when(pl.col("better") == pl.col("algorithm_a")).then("algorithm_b")
    losers = tests.join(first, on=[*KEY, "better"]).select(
        *KEY, algorithm=loser.otherwise("algorithm_a"), worse_than_first=True
    )
    costs = scaling.select(*CELL, "algorithm", "success_rate", "cost", "seconds")
    return (
        ranking.select(*KEY, "budget", "instances", "algorithm", "mean_rank", "gap", "unsolved")
        .join(losers, on=[*KEY, "algorithm"], how="left", maintain_order="left")
        .join(costs, on=[*CELL, "algorithm"], maintain_order="left")
        .with_columns(
            pl.col("worse_than_first").fill_null(False), pl.col(pl.Float64).round_sig_figs(4)
        )
        .with_columns(pl.col("cost").round().cast(pl.Int64))
    )


if __name__ == "__main__":
    main()
