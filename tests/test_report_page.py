"""What report.html says, and which figures and tables a study gets."""

import re
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from synthetic_study import (
    OPTIMUM,
    SyntheticStudy,
    add_random_traces,
    make_bisected_entry,
    make_bisections,
    make_entry,
    make_runs,
)

from nkc import report
from nkc.measures import MEASURES
from nkc.report import page
from nkc.report.renderer import RendererPool
from nkc.report.standings import Standings

HBOA = make_bisected_entry("hboa")


@pytest.fixture
def figures(monkeypatch):
    """Records the figures' specifications by name instead of drawing them."""
    recorded = {}

    def record_figures(pool, specs, directory):
        recorded.update(specs)
        return dict.fromkeys(specs, "<svg></svg>")

    monkeypatch.setattr(report, "MAX_RENDERERS", 0)
    monkeypatch.setattr(RendererPool, "draw_figures", record_figures)
    return recorded


@pytest.fixture
def synthetic(tmp_path, figures):
    return SyntheticStudy(tmp_path)


def render_page(synthetic):
    html = (synthetic.write_report() / "report.html").read_text("utf-8")
    assert not re.findall(r"\b(nan|NaN|None|inf|Infinity|undefined)\b", html)
    return html.replace("&gt;", ">").replace("&lt;", "<").replace("&#39;", "'")


def get_summary(html):
    return html[html.index("<header") : html.index("</header>")]


def list_points(spec):
    return [point for panel in spec["concat"] for point in panel["data"]["values"]]


def test_a_users_bisection_study_opens_with_the_answer(synthetic, figures):
    for n in (20, 40):
        synthetic.add_cell("nearest_neighbor", n, 2, 10).add_search(HBOA, make_bisections([5] * 10))
        synthetic.add_table(
            "validation_runs", {"algorithm": "hboa"} | make_runs([[True]] * 10, 300)
        )
        synthetic.add_search(make_entry("mine"), make_runs([[True]] * 10, 150))
        random = make_entry("random", "random_search", {"max_evaluations": 200})
        synthetic.add_search(random, make_runs([[False]] * 10, 200))
    html = render_page(synthetic)
    summary = get_summary(html)
    assert "By queries, mine is best." in summary
    assert "hboa (tuned) needs 2.00 times the queries of mine to reach the optimum" in summary
    assert "mine beats hboa (tuned) on 20 instances and loses on 0 (p < 0.001" in summary
    assert "unsolved within an algorithm's limits: random 20 of 20" in summary
    assert "<td>> 1.33</td>" in html
    assert "200 evaluations" in html
    assert "tuned per instance, up to 80" in html
    assert "Verdict" not in html
    assert not [name for name in figures if "figure_" in name or "ratio" in name]
    assert {p["series"] for p in list_points(figures["nearest_neighbor-comparison"])} == {
        "mine",
        "hboa (tuned)",
    }


def test_an_insignificant_lead_is_not_called_best(synthetic):
    synthetic.add_cell("s", 20, 2, 4)
    for name, queries in {"a": 200, "b": 100}.items():
        synthetic.add_search(make_entry(name), make_runs([[True]] * 4, queries))
    summary = get_summary(render_page(synthetic))
    assert "By queries, b ranks first, but is not significantly better than a." in summary
    assert "(p = 0.125," in summary


def test_the_headlines_name_an_algorithm_that_beats_the_first_in_the_paired_test(synthetic):
    """b is first on 65% of the instances and last on the rest, so a has the lower mean rank."""
    synthetic.add_cell("s", 20, 2, 200, budget={"queries": 1000}, proven=False, optimum=0.0)
    erratic_fitness = np.repeat([9, 5], [130, 70]).reshape(-1, 1, 1)
    for name, fitness in {"a": 8, "b": erratic_fitness, "c": 7, "d": 6}.items():
        synthetic.add_traces(make_entry(name), [1], fitness)
    summary = get_summary(render_page(synthetic))
    outcome = "a has the best mean rank, but is significantly worse than b in the paired test."
    assert f"By queries, {outcome}" in summary
    assert f"Within the first 1 ms of CPU time, {outcome}" in summary


def test_a_budget_study_answers_in_both_units_and_names_its_caveats(synthetic, figures):
    synthetic.add_cell("s", 20, 2, 8, budget={"queries_per_bit": 50}, proven=False, optimum=0.0)
    synthetic.add_traces(make_entry("a"), [1, 100], [0, 9], processor="Zen 3")
    synthetic.add_traces(make_entry("b"), [1, 100], [0, 8], processor="Zen 5")
    synthetic.add_traces(make_entry("gray"), [1], [9.5], gray_box=True)
    html = render_page(synthetic)
    summary = get_summary(html)
    assert summary.index("By queries, a is best.") < summary.index(
        "Within the first 1 ms of CPU time, gray leads."
    )
    assert (
        "gap of a to the best known fitness is smaller than that of b by 1.00 standard" in summary
    )
    assert "in no comparison by queries: gray." in summary
    assert "3 different processors (Zen, Zen 3 and Zen 5)" in summary
    assert "1,000 queries</td>" in html
    assert (
        figures["s-ecdf_by_queries"]["concat"][0]["title"]["text"] == "n = 20, k = 2 (best known)"
    )
    assert "gray" not in {point["series"] for point in list_points(figures["s-ecdf_by_queries"])}
    assert "gray" in {point["series"] for point in list_points(figures["s-ecdf_by_seconds"])}


def test_runs_that_were_all_solved_are_compared_fully_by_time(synthetic):
    synthetic.add_cell("s", 20, 2, 8, budget={"queries": 1000})
    synthetic.add_traces(make_entry("few"), [1, 100], [0, OPTIMUM], seconds_per_query=1e-4)
    synthetic.add_traces(make_entry("quick"), [1, 500], [0, OPTIMUM], seconds_per_query=1e-6)
    summary = get_summary(render_page(synthetic))
    assert "By queries, few is best." in summary
    assert "few needs 20.0 times the CPU time of quick" in summary


def test_a_censored_cost_is_drawn_as_a_bound(synthetic, figures):
    synthetic.add_cell("s", 20, 2, 4, budget={"queries": 100})
    synthetic.add_traces(make_entry("all"), [1, 50], [0, OPTIMUM])
    synthetic.add_traces(make_entry("some"), [1, 50], [[[0, 9]], *[[[0, OPTIMUM]]] * 3])
    render_page(synthetic)
    points = {point["series"]: point for point in list_points(figures["s-comparison"])}
    assert (points["some"]["is_lower_bound"], "high" in points["some"]) == (True, False)
    assert "Queries: > 83.3" in points["some"]["tooltip"]
    assert "is_lower_bound" not in points["all"]


def test_the_number_of_figures_does_not_depend_on_the_algorithms(tmp_path, figures):
    counts, table_rows = [], []
    for algorithm_count in (3, 15):
        synthetic, rng = SyntheticStudy(tmp_path / str(algorithm_count)), np.random.default_rng(1)
        for n in (20, 40):
            synthetic.add_cell("s", n, 2, 3, budget={"queries": 1000})
            for index in range(algorithm_count):
                add_random_traces(synthetic, make_entry(f"a{index}"), rng, 100, run_count=1)
        figures.clear()
        table_rows.append(render_page(synthetic).count("<tr"))
        counts.append(len(figures))
    assert counts[0] == counts[1]
    assert table_rows[1] <= 5 * table_rows[0]
    colors = figures["s-ecdf_by_queries"]["concat"][0]["layer"][0]["encoding"]["color"]
    assert len(set(colors["scale"]["range"])) == 15
    assert len(list_points(figures["pairs_by_queries"])) == 15 * 14


def test_a_large_sweep_pairs_and_plots_only_its_leading_entries(synthetic, figures):
    synthetic.add_cell("s", 20, 2, 20)
    for index in range(45):
        synthetic.add_search(make_entry(f"a{index}"), make_runs([[True]] * 20, 100 - index))
    html = render_page(synthetic)
    assert "By queries, a44 is best." in html
    assert "Figures show the 40 algorithms with the best mean ranks." in html
    assert {p["series"] for p in list_points(figures["s-comparison"])} == {
        f"a{i}" for i in range(5, 45)
    }
    tests = pl.read_parquet(
        synthetic.directory / "report/aggregates/pairwise_tests.parquet"
    ).filter(group=1)
    assert tests.height == 40 * 39 // 2 + 5
    assert tests["p_adjusted"].to_list() == pytest.approx([45 * 44 / 2 * 2 / 2**20] * tests.height)


def test_a_critical_difference_bar_joins_only_indistinguishable_algorithms():
    names, similar = "abcde", {"ab", "ac", "bc", "cd", "be"}
    ranking = pl.DataFrame({"algorithm": list(names), "tuned": False})
    tests = pl.from_dicts(
        {"algorithm_a": a, "algorithm_b": b, "better": None if a + b in similar else a}
        for a, b in combinations(names, 2)
    )
    assert Standings(ranking, tests, ranking, 0).list_cliques() == [(0, 2), (2, 3)]


def add_no_algorithm(synthetic):
    synthetic.add_cell("nearest_neighbor", 20, 2, 1)


def add_one_instance(synthetic):
    synthetic.add_cell("nearest_neighbor", 100, 2, 1).add_search(HBOA, make_bisections([500]))
    synthetic.add_measure("epistasis", {"correlation": 0.6})


def add_unsolved_cells(synthetic):
    for n in (20, 30, 40):
        synthetic.add_cell("unrestricted", n, 2, 25).add_measure(
            "epistasis", {"correlation": np.nan}
        )
        synthetic.add_search(
            make_bisected_entry("umda", window_divisor=5), make_bisections([np.nan] * 25)
        )
        synthetic.add_search(
            make_entry("hill_climber", "hill_climber"), make_runs([[False]] * 25, 100)
        )


def add_unsearched_cell(synthetic):
    synthetic.add_cell("unrestricted", 200, 5, 4, proven=False)
    synthetic.add_search(HBOA, None).add_search(make_entry("mine"), None)


def add_constant_landscapes(synthetic):
    for k in (0, 1, 2):
        synthetic.add_cell("flat", 5, k, 25).add_measure("epistasis", {"correlation": 1.0})
        for name in ("hboa", "umda"):
            rows = make_bisections([0] * 25, evaluations=10.0, queries=60.0, total_flips=k)
            synthetic.add_search(make_bisected_entry(name), rows)


def add_constant_landscapes_under_a_budget(synthetic):
    synthetic.add_cell("flat", 5, 0, 3, budget={"queries": 1}, sd=0.0)
    for name in "ab":
        synthetic.add_traces(make_entry(name), [1], [OPTIMUM], seconds_per_query=0.0)


def add_runs_without_queries(synthetic):
    synthetic.add_cell("s", 5, 1, 6, budget={"queries": 10})
    synthetic.add_traces(make_entry("busy"), [1], [3])
    runs = make_runs([[False]] * 6, 0, fitness=np.nan)
    timings = {"algorithm": "idle", "run": 0, "seconds": 0.0, "processor": "Zen"}
    synthetic.add_search(make_entry("idle"), runs).add_table("timings", timings)


def add_assorted_files(synthetic):
    for n, k in ((10, 2), (25, 5), (100, 2), (800, 4), (12, 2)):
        synthetic.add_cell("files", n, k, 1, family=None).add_search(HBOA, make_bisections([n * k]))


@pytest.mark.parametrize(
    ("add_cells", "expected"),
    [
        (add_no_algorithm, "no algorithms to rank"),
        (add_one_instance, "0.11 times the published values"),
        (add_unsolved_cells, "No algorithm solved an instance"),
        (add_unsearched_cell, "Nothing was searched. 4 instances went unsearched"),
        (add_constant_landscapes, "hboa and umda share the first rank"),
        (add_constant_landscapes_under_a_budget, "a and b share the first rank"),
        (add_runs_without_queries, "By queries, busy is best"),
        (add_assorted_files, "hboa has a success rate of 100%, at 2,500 queries per success"),
    ],
)
def test_small_and_degenerate_studies_get_a_true_summary(synthetic, add_cells, expected):
    add_cells(synthetic)
    assert expected in get_summary(render_page(synthetic))


@pytest.mark.parametrize("algorithms", [(), ("hboa", "umda")])
@pytest.mark.parametrize("measure", ["epistasis", "epistasis_sampled", "features"])
def test_each_measure_alone_gives_the_epistasis_correlation(synthetic, measure, algorithms):
    rng = np.random.default_rng(1)
    synthetic.add_cell("unrestricted", 20, 2, 12)
    synthetic.add_measure(measure, {name: rng.random(12) for name in MEASURES[measure].columns})
    for name in algorithms:
        synthetic.add_search(make_bisected_entry(name), make_bisections(rng.uniform(10, 99, 12)))
    assert "Mean epistasis correlation is 0." in get_summary(render_page(synthetic))


def test_what_does_not_fit_the_page_is_linked(synthetic, monkeypatch):
    monkeypatch.setattr(page, "MAX_FIGURE_BYTES", 0)
    monkeypatch.setattr(page, "MAX_TABLE_CELLS", 100)
    add_assorted_files(synthetic)
    html = render_page(synthetic)
    assert "<svg" not in html
    assert '<img src="figures/files-comparison.svg"' in html
    assert html.count("<td") <= 100
    assert "of 5 rows are shown" in html
    assert pl.read_csv(synthetic.directory / "report/tables/files-scaling.csv").height == 5


def test_identical_results_are_reported_as_a_tie(synthetic):
    synthetic.add_cell("s", 20, 2, 4, budget={"queries": 500})
    for name in ("a", "b"):
        synthetic.add_traces(make_entry(name), [1, 100], [0, 9])
    summary = get_summary(render_page(synthetic))
    assert "there is no measured difference between a and b" in summary
    assert "a and b tie on every instance" in summary
    assert "beats" not in summary


def test_the_limit_on_generations_is_the_one_that_the_runs_had(synthetic):
    synthetic.add_cell("s", 20, 2, 1, budget={"queries": 500})
    for name, base, population in (("a", "dsmga2", None), ("b", "hboa", None), ("c", "hboa", 8)):
        entry = make_entry(name, base, has_population=True, population=population)
        synthetic.add_traces(entry, [1, 100], [0, 9])
    assert synthetic.compute_aggregates()["allowances"]["max_generations"].to_list() == [
        200,
        20,
        None,
    ]
