"""Time the library beside its peers, and print the ratios as a Markdown table.

    python benchmarks/library.py                  every row
    python benchmarks/library.py vif fit_matrix   the rows whose names start with these
    python benchmarks/library.py --list

Before a job is timed, its answer is compared with each peer's. Predictors are correlated, on
different scales and far from zero.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression
from statsmodels.stats.outliers_influence import variance_inflation_factor
from threadpoolctl import threadpool_info
from timing import (
    format_duration,
    format_environment,
    format_table_header,
    format_table_row,
    get_cpu_time,
    measure_peak_bytes,
    time_interleaved,
)

import mlr_teach as mlr

FORMULA = "y ~ x1 + x2 + x3 + g + x1:g"
MILLION = 1_000_000


@dataclass
class Benchmark:
    """`job` runs mlr_teach. It and every peer must return the same numbers."""

    title: str
    job: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    format_note: Callable[[], str] = field(default=lambda: "")
    round_count: int = 9


def make_arrays(n: int, column_count: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    X = 0.5 * rng.standard_normal((n, column_count)) + rng.standard_normal((n, 1))
    y = X @ rng.uniform(0.5, 1.5, column_count) + rng.standard_normal(n)
    X = X * rng.uniform(1, 10, column_count) + rng.uniform(50, 500, column_count)
    X[:, 0] = 1
    return X, y


def make_data_frame(n: int, predictor_count: int = 3) -> pd.DataFrame:
    X, y = make_arrays(n, predictor_count + 1)
    data = pd.DataFrame(X[:, 1:], columns=[f"x{j + 1}" for j in range(predictor_count)])
    return data.assign(y=y, g=np.random.default_rng(1).choice(list("abcde"), n))


def build_fit_matrix_benchmark(n: int, column_count: int) -> Benchmark:
    X, y = make_arrays(n, column_count)

    def run_mlr_teach() -> Any:
        model = mlr.fit_matrix(X, y)
        return (model.coef, model.se, model.r2, model.f_test().statistic)[0].to_numpy()[1:]

    def run_statsmodels() -> Any:
        fit = sm.OLS(y, X).fit()
        return (fit.params, fit.bse, fit.rsquared, fit.fvalue)[0][1:]

    benchmark = Benchmark(
        f"`fit_matrix`, {n:,} x {column_count}", run_mlr_teach, {"statsmodels": run_statsmodels}
    )
    if X.size < MILLION:
        return benchmark
    benchmark.peers["scikit-learn"] = lambda: LinearRegression().fit(X[:, 1:], y).coef_
    benchmark.peers["`lstsq`"] = lambda: np.linalg.lstsq(X, y)[0][1:]
    return replace(
        benchmark,
        round_count=5,
        format_note=lambda: f"peak memory {measure_peak_bytes(run_mlr_teach) / X.nbytes:.2f} X",
    )


def build_statsmodels_benchmark(
    title: str, n: int, job: Callable[[], Any], peer: Callable[[], Any]
) -> Benchmark:
    return Benchmark(
        f"{title}, {n:,} rows", job, {"statsmodels": peer}, round_count=5 if n > 200 else 9
    )


def build_formula_benchmark(n: int) -> Benchmark:
    data = make_data_frame(n)

    def run_statsmodels() -> Any:
        fit = smf.ols(FORMULA, data).fit()
        return (fit.params, fit.bse, fit.tvalues, fit.pvalues, fit.conf_int())[2]["x2"]

    def run_mlr_teach() -> Any:
        return mlr.fit(FORMULA, data).coefficients().loc["x2", "t"]

    return build_statsmodels_benchmark(
        "`fit` and coefficient table", n, run_mlr_teach, run_statsmodels
    )


def build_predict_benchmark(n: int) -> Benchmark:
    data = make_data_frame(n)
    model, peer = mlr.fit(FORMULA, data), smf.ols(FORMULA, data).fit()
    return build_statsmodels_benchmark(
        "`predict` with intervals",
        n,
        lambda: model.predict(data, interval="prediction")["upper"],
        lambda: peer.get_prediction(data).conf_int(obs=True)[:, 1],
    )


def build_anova_benchmark(n: int) -> Benchmark:
    data = make_data_frame(n)
    model, peer = mlr.fit(FORMULA, data), smf.ols(FORMULA, data).fit()
    return build_statsmodels_benchmark(
        "`anova(type=2)`",
        n,
        lambda: model.anova(type=2).loc["x2", "F"],
        lambda: sm.stats.anova_lm(peer, typ=2).loc["x2", "F"],
    )


def build_vif_benchmark(n: int) -> Benchmark:
    """The time for mlr_teach includes the fit, because statsmodels computes VIFs without one."""
    X, y = make_arrays(n, 10)
    return build_statsmodels_benchmark(
        "`fit_matrix` and `vif`",
        n,
        lambda: mlr.fit_matrix(X, y).vif(),
        lambda: [variance_inflation_factor(X, j) for j in range(1, 10)],
    )


def build_influence_benchmark() -> Benchmark:
    """Both jobs include the fit, because both libraries cache the leverage."""

    def run_mlr_teach(X: np.ndarray, y: np.ndarray) -> Any:
        return mlr.fit_matrix(X, y).influence()["dffits"]

    def format_scaling() -> str:
        seconds = time_interleaved(
            {f"{n:,}": partial(run_mlr_teach, *make_arrays(n, 5)) for n in (100_000, MILLION)}
        )
        return "; ".join(
            f"{format_duration(median_seconds)} at {rows} rows"
            for rows, median_seconds in seconds.items()
        )

    X, y = make_arrays(2000, 5)
    peer = {"statsmodels": lambda: sm.OLS(y, X).fit().get_influence().summary_frame()["dffits"]}
    title = "`fit_matrix` and `influence`, 2,000 x 5"
    return Benchmark(title, partial(run_mlr_teach, X, y), peer, format_scaling, round_count=5)


def build_simulate_benchmark() -> Benchmark:
    X, beta = make_arrays(40, 4)[0], np.arange(1.0, 5)

    def run_mlr_teach() -> Any:
        sim = mlr.simulate(X, beta, runs=10_000, seed=0)
        return np.stack([sim.coef, sim.se], axis=1)

    def run_statsmodels_loop() -> Any:
        rng, mean = np.random.default_rng(0), X @ beta
        fits = (sm.OLS(mean + rng.standard_normal(40), X).fit() for _ in range(10_000))
        return [(fit.params, fit.bse) for fit in fits]

    return Benchmark(
        "`simulate`, 10,000 runs at 40 x 4",
        run_mlr_teach,
        {"statsmodels": run_statsmodels_loop},
        round_count=5,
    )


def build_best_subsets_benchmark() -> Benchmark:
    data, terms = make_data_frame(200, 15), range(1, 16)
    X, y = make_arrays(200, 16)
    formula = "y ~ " + " + ".join(f"x{j}" for j in terms)

    def run_statsmodels_loop() -> Any:
        subsets_by_size = (combinations(terms, size) for size in terms)
        return [
            min(sm.OLS(y, X[:, [0, *subset]]).fit().ssr for subset in subsets)
            for subsets in subsets_by_size
        ]

    def run_mlr_teach() -> Any:
        return mlr.best_subsets(formula, data).loc[1:, "sse"]

    return Benchmark(
        "`best_subsets`, 15 terms, 200 rows",
        run_mlr_teach,
        {"statsmodels": run_statsmodels_loop},
        round_count=3,
    )


@cache
def get_temp_directory() -> TemporaryDirectory:
    """Return a directory that exists until the program exits."""
    return TemporaryDirectory()


def build_read_table_benchmark() -> Benchmark:
    path = Path(get_temp_directory().name) / "clean.csv"
    header, rows = make_data_frame(100_000, 8).round(4).to_csv(index=False).split("\n", 1)
    path.write_text(header + "\n" + rows * round(1e8 / len(rows)), encoding="utf-8")
    title = f"`read_table`, {path.stat().st_size / 1e6:.0f} MB of CSV"
    peer = {"`pandas.read_csv`": lambda: pd.read_csv(path)["y"]}
    return Benchmark(title, lambda: mlr.read_table(path)["y"], peer, round_count=5)


def build_import_benchmark(code: str) -> Benchmark:
    def run_python(program: str) -> int:
        return subprocess.run([sys.executable, "-c", program], check=True).returncode

    peer = {"`import statsmodels.api`": partial(run_python, "import statsmodels.api")}
    return Benchmark(f"`{code}`", partial(run_python, code), peer, round_count=5)


MATRIX_SHAPES = [
    *((MILLION, 20), (2 * MILLION, 5), (100_000, 200), (100_000, 10)),
    *((20_000, 600), (10_000, 10), (200, 3)),
]
BENCHMARKS: dict[str, Callable[[], Benchmark]] = {
    **{
        f"fit_matrix-{n}x{column_count}": partial(build_fit_matrix_benchmark, n, column_count)
        for n, column_count in MATRIX_SHAPES
    },
    **{f"formula-{n}": partial(build_formula_benchmark, n) for n in (MILLION, 200)},
    "influence": build_influence_benchmark,
    "simulate": build_simulate_benchmark,
    "best_subsets": build_best_subsets_benchmark,
    **{f"predict-{n}": partial(build_predict_benchmark, n) for n in (100_000, 200)},
    **{f"anova-{n}": partial(build_anova_benchmark, n) for n in (100_000, 200)},
    **{f"vif-{n}": partial(build_vif_benchmark, n) for n in (100_000, 200)},
    "read_table": build_read_table_benchmark,
    "import": partial(build_import_benchmark, "import mlr_teach"),
    "import-fit": partial(build_import_benchmark, "from mlr_teach import fit"),
}


def run_benchmark(
    benchmark: Benchmark, round_count: int | None, clock: Callable[[], float]
) -> list[str]:
    """Check the result against each peer's, time the jobs, and return the table row's cells."""
    result = np.asarray(benchmark.job())
    for name, peer in benchmark.peers.items():
        np.testing.assert_allclose(result, np.asarray(peer()), 1e-6, 1e-8, err_msg=name)
    seconds = time_interleaved(
        {"mlr_teach": benchmark.job, **benchmark.peers}, round_count or benchmark.round_count, clock
    )
    fastest_peer = min(benchmark.peers, key=seconds.__getitem__)
    ratio = seconds[fastest_peer] / seconds["mlr_teach"]
    return [
        benchmark.title,
        format_duration(seconds["mlr_teach"]),
        f"{fastest_peer}, {format_duration(seconds[fastest_peer])}",
        f"{ratio:,.0f}x" if ratio >= 20 else f"{ratio:.2f}x",
        benchmark.format_note(),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the library beside its peers.")
    parser.add_argument("rows", nargs="*", help="names of rows, or their prefixes")
    parser.add_argument("--list", action="store_true", help="print the names of the rows")
    parser.add_argument("--rounds", type=int, help="timed samples for each job")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, on a busy machine")
    arguments = parser.parse_args()
    if unknown_prefixes := [
        row for row in arguments.rows if not any(name.startswith(row) for name in BENCHMARKS)
    ]:
        parser.error(f"no row starts with {unknown_prefixes[0]!r}; see --list")
    names = [name for name in BENCHMARKS if name.startswith(tuple(arguments.rows or [""]))]
    if arguments.list:
        print("\n".join(names))
        return
    thread_count = max(
        (pool["num_threads"] for pool in threadpool_info() if "blas" in pool["user_api"]),
        default="unknown",
    )
    versions = format_environment("numpy", "scipy", "pandas", "statsmodels", "scikit-learn")
    clock_name = "CPU" if arguments.cpu else "wall"
    print(f"{versions}; BLAS threads: {thread_count}. Median {clock_name} time.\n")
    print(format_table_header(["Job", "mlr_teach", "Fastest peer", "Ratio", "Notes"]))
    clock = get_cpu_time if arguments.cpu else time.perf_counter
    for name in names:
        print(
            format_table_row(run_benchmark(BENCHMARKS[name](), arguments.rounds, clock)), flush=True
        )


if __name__ == "__main__":
    main()
