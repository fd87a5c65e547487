"""The statements that open the report: which algorithm is best, by how much, and how surely."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from nkc.analysis.estimates import LOWER_BOUND, UPPER_BOUND
from nkc.analysis.schema import CELL, Aggregates, Row
from nkc.core.formatting import format_count
from nkc.report.formatting import (
    REFERENCE_LABELS,
    format_budget,
    format_estimate,
    format_names,
    format_number,
    format_p_value,
)
from nkc.report.standings import Standings

_MAX_USER_ALGORITHMS = 3
_RELATIONS = ("significantly better than", "not distinguishable from", "significantly worse than")


@dataclass(frozen=True)
class Answer:
    headline: str
    scope: str
    details: list[str]
    anchor: str
    is_partial: bool


def build_answer(standings: Standings, aggregates: Aggregates) -> Answer:
    if standings.best["truncated"]:
        unit = standings.best["unit"]
        details = [
            f"A limit in {'queries' if unit == 'seconds' else 'seconds'} ended the runs, so this "
            f"compares only their beginnings. budget: {{{unit}: ...}} alone gives a full "
            f"comparison by {standings.unit_label}.",
            _describe_significance(standings),
        ]
    else:
        details = [
            _describe_margin(standings),
            _describe_significance(standings),
            *_describe_cells(standings),
        ]
    groups = aggregates["ranking"].filter(unit=standings.best["unit"])["group"].drop_nulls()
    has_other_groups = groups.n_unique() > 1
    details += _describe_user_algorithms(standings, aggregates)
    anchor = standings.get_file_name("ranking")
    return Answer(
        _build_headline(standings, has_other_groups),
        f"{standings.describe_scope()}.",
        details,
        anchor,
        standings.best["truncated"],
    )


def _group_opponents(
    standings: Standings, algorithm: str
) -> tuple[list[str], list[str], list[str]]:
    """Returns the labels of the significantly worse, indistinguishable and better algorithms."""
    worse: list[str] = []
    similar: list[str] = []
    better: list[str] = []
    for other, label in standings.labels.items():
        if other != algorithm:
            winner = standings.get_test(algorithm, other)["better"]
            (worse if winner == algorithm else better if winner else similar).append(label)
    return worse, similar, better


def _format_horizons(standings: Standings) -> str:
    """Formats the range of budgets at which the first algorithm is compared with the others."""
    rows, unit = standings.cell_rankings, standings.best["unit"]
    own_budgets = rows.filter(algorithm=standings.best["algorithm"])["budget"]
    ends = (min(rows["budget"]), max(own_budgets))
    span = " to ".join(dict.fromkeys(format_budget(end, unit) for end in ends))
    return f"{span} of CPU time" if unit == "seconds" else span


def _format_opening(standings: Standings, names_suites: bool) -> str:
    if standings.best["truncated"]:
        return f"Within the first {_format_horizons(standings)},"
    if names_suites:
        return f"On {format_names(standings.cell_rankings['suite'])}, by {standings.unit_label},"
    return f"By {standings.unit_label},"


def _build_headline(standings: Standings, names_suites: bool) -> str:
    best, opening = standings.best["algorithm"], _format_opening(standings, names_suites)
    worse, similar, better = _group_opponents(standings, best)
    if better:  # A mean rank depends on all algorithms, and a paired test on two.
        return (
            f"{opening} {standings.labels[best]} has the best mean rank, but is significantly "
            f"worse than {format_names(better)} in the paired test."
        )
    if standings.best["truncated"]:
        return f"{opening} {standings.labels[best]} leads."
    solved_any = (standings.ranking["unsolved"] < standings.ranking["instances"]).any()
    if standings.best["protocol"] == "bisection" and not solved_any:
        return "No algorithm solved an instance, so none is better. A budget would compare quality."
    if names_suites and len(worse) == len(standings.rows) - 1 == 1:
        return f"{opening} {standings.labels[best]} is better than {worse[0]}."
    if not similar:
        return f"{opening} {standings.labels[best]} is best."
    leaders = [standings.labels[row["algorithm"]] for row in standings.rows if row["rank"] == 1]
    if len(leaders) > 1:
        return f"{opening} {format_names(leaders)} share the first rank."
    return (
        f"{opening} {standings.labels[best]} ranks first, but is not significantly better than "
        f"{format_names(similar)}."
    )


def _describe_cost_ratio(standings: Standings, test: Row) -> str | None:
    qualifier = {LOWER_BOUND: "more than", UPPER_BOUND: "less than"}.get(test["bound"])
    if qualifier:
        factor = f"{qualifier} {format_number(test['cost_ratio_bound'])}"
    elif test["cost_ratio"] is not None:
        factor = format_estimate(test, "cost_ratio")
    else:
        return None
    return (
        f"{standings.labels[test['algorithm_a']]} needs {factor} times the {standings.unit_label} "
        f"of {standings.labels[test['algorithm_b']]} to reach "
        f"{REFERENCE_LABELS[standings.best['reference']]}"
    )


def _describe_margin(standings: Standings) -> str:
    best, second = standings.rows[:2]
    best_label, second_label = list(standings.labels.values())[:2]
    test = standings.get_test(second["algorithm"], best["algorithm"])
    parts = [_describe_cost_ratio(standings, test)]
    if test["gap_difference"]:
        sign = "smaller" if test["gap_difference"] > 0 else "larger"
        parts.append(
            f"the mean gap of {best_label} to {REFERENCE_LABELS[best['reference']]} is {sign} than "
            f"that of {second_label} by {format_number(abs(test['gap_difference']))} standard "
            "deviations of fitness"
        )
    if not any(parts) and not test["wins"] + test["losses"]:
        parts.append(f"there is no measured difference between {best_label} and {second_label}")
    elif not any(parts):
        probability = format_estimate(
            standings.get_test(best["algorithm"], second["algorithm"]), "effect_size", ".2f"
        )
        parts.append(f"{best_label} beats {second_label} with probability {probability}")
    if best["unsolved"] or second["unsolved"]:
        parts.append(
            f"{best_label} leaves {format_count(best['unsolved'], 'instance')} unsolved and "
            f"{second_label} {second['unsolved']:,}"
        )
    return f"By how much: {'; '.join(filter(None, parts))}."


def _describe_significance(standings: Standings) -> str:
    best, second = list(standings.labels)[:2]
    test = standings.get_test(best, second)
    p_value = format_p_value(test["p_adjusted"])
    if not test["wins"] + test["losses"]:
        names = f"{standings.labels[best]} and {standings.labels[second]}"
        return f"How surely: {names} tie on every instance."
    return (
        f"How surely: {standings.labels[best]} beats {standings.labels[second]} on "
        f"{format_count(test['wins'], 'instance')} and loses on {test['losses']:,} "
        f"(p {p_value if p_value[0] == '<' else f'= {p_value}'}, Wilcoxon's signed-rank test "
        "with Holm's correction)."
    )


def _describe_cells(standings: Standings) -> Iterator[str]:
    """An answer over the study must not hide that another algorithm leads in some cells."""
    best = standings.best
    leaders = standings.cell_rankings.filter(pl.col("rank") == pl.col("rank").min().over(*CELL))
    counts = Counter(leaders["algorithm"]).most_common()
    if best["cells"] == 1:
        return
    if len(counts) == 1:
        yield f"{standings.labels[counts[0][0]]} ranks first in every cell."
    else:
        ties = ", ties included" if leaders.height > best["cells"] else ""
        listed = format_names(f"{standings.labels[name]} in {count:,}" for name, count in counts)
        yield f"The first rank varies over the {best['cells']:,} cells{ties}: {listed}."


def _describe_user_algorithms(standings: Standings, aggregates: Aggregates) -> Iterator[str]:
    """Describes the best entry of each of the user's functions."""
    references = aggregates["allowances"].filter(pl.col("implementation").str.contains(":"))
    implementations = dict(references["algorithm", "implementation"].rows())
    best_rows: dict[str, Row] = {}
    has_all_pairs = len(standings.paired_algorithms) == len(standings.rows)
    for row in standings.rows if len(standings.rows) > 2 and has_all_pairs else ():
        if row["algorithm"] in implementations:
            best_rows.setdefault(implementations[row["algorithm"]], row)
    for row in list(best_rows.values())[:_MAX_USER_ALGORITHMS]:
        groups = zip(_RELATIONS, _group_opponents(standings, row["algorithm"]), strict=True)
        listed = "; ".join(
            f"{relation} {format_names(names) if len(names) <= 3 else f'{len(names)} others'}"
            for relation, names in groups
            if names
        )
        label = standings.labels[row["algorithm"]]
        yield f"Your optimiser {label} has rank {row['rank']} of {len(standings.rows)}: {listed}."
