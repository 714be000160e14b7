"""Reports as whole commands, from start-up to the written file, then each plot and test from Python.

python benchmarks/report.py
"""

import io
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from timing import best_time, correlated, print_header, print_machine, print_row

import pcaparity as pp
from pcaparity.io.writer import write_table

SHAPES = [(100_000, 50), (100, 20_000)]


def labelled(n, p):
    rng = np.random.default_rng(0)
    batch = rng.integers(4, size=n)
    x = pd.DataFrame(correlated(n, p) + rng.normal(size=(4, p))[batch]).add_prefix("v").rename(index="s{}".format)
    return x, pd.DataFrame({"batch": batch, "tissue": rng.choice(["gut", "liver"], n)}, index=x.index)


def time_reports(shape, folder):
    x, labels = labelled(*shape)
    write_table(folder / "x.csv", pd.concat([x.round(6), labels], axis=1))
    fit = pp.prcomp(x.round(6), scale=True)
    np.savez(folder / "a.npz", sdev=fit.sdev, loadings=fit.rotation, scores=fit.x)
    np.savez(folder / "b.npz", sdev=fit.sdev, loadings=-fit.rotation, scores=-fit.x)
    commands = [
        "pca x.csv --scale --group batch --adjust tissue",
        "check x.csv --scale --exclude batch",
        "compare a.npz b.npz",
        "audit x.csv a.npz b.npz --exclude batch",
    ]
    for command in commands:
        arguments = [sys.executable, "-m", "pcaparity", *command.split(), "--report", "r.html"]
        seconds = best_time(partial(subprocess.run, arguments, cwd=folder, capture_output=True, check=True), repeats=2)
        size = (folder / "r.html").stat().st_size / 1e6
        print_row(f"{shape[0]:,} × {shape[1]:,}", f"`{command}`", f"{seconds:.1f}", f"{size:.2f}")


def to_png(plot, *arguments, **options):
    figure = Figure(layout="constrained")
    plot(*arguments, **options, ax=figure.add_subplot())
    figure.savefig(io.BytesIO())


def time_functions(shape):
    x, labels = labelled(*shape)
    fit = pp.prcomp(x, scale=True)
    calls = [
        partial(pp.batch_effect, fit, labels["batch"], adjust=labels["tissue"]),
        partial(pp.outliers, fit),
        partial(to_png, pp.plot.scree, fit),
        partial(to_png, pp.plot.scores, fit, color=labels["batch"], marker=labels["tissue"]),
        partial(to_png, pp.plot.scores, fit, color=x["v0"]),
        partial(to_png, pp.plot.biplot, fit),
        partial(to_png, pp.plot.parity, pp.compare(fit, fit)),
    ]
    print_row(f"{shape[0]:,} × {shape[1]:,}", *(f"{best_time(call, repeats=2):.3f}" for call in calls))


if __name__ == "__main__":
    print_machine()
    print_header("Shape", "Command, with `--report`", "Seconds", "MB")
    for shape in SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            time_reports(shape, Path(folder))
    print_header("Seconds", "batch_effect", "outliers", "scree", "scores", "scores by a number", "biplot", "parity")
    for shape in SHAPES:
        time_functions(shape)
