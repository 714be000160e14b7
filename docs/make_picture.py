"""Draw the README's picture: R's recorded PCA of USArrests beside ours, and the iris species.

python docs/make_picture.py
"""

from pathlib import Path

from matplotlib.figure import Figure

import pcaparity as pp
from pcaparity.checking.cases import recorded_cases

record = recorded_cases()["usarrests-scaled"].records["prcomp"]
fit = pp.prcomp(record.question.data, **record.question.options)
comparison = pp.compare(record.result, fit)

figure = Figure(figsize=(11, 4.8), layout="constrained")
left, right = figure.subfigures(1, 2, width_ratios=(6, 5), wspace=0.04)
pp.plot.parity(comparison, names=(record.result.source, "Python"), ax=left.add_subplot())
left.suptitle(comparison.headline, fontweight="bold")

iris = recorded_cases()["iris"].records["prcomp"].question.data
species = ["setosa"] * 50 + ["versicolor"] * 50 + ["virginica"] * 50  # the order of R's table
flowers = pp.prcomp(iris, scale=True)
pp.plot.scores(flowers, color=species, ax=right.add_subplot())
right.suptitle(
    f"{pp.batch_effect(flowers, species).share:.0%} of the variance goes with the species", fontweight="bold"
)
figure.savefig(Path(__file__).with_name("picture.png"), dpi=130)
