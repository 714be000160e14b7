"""Lessons with R and Python side by side. Each is one file in texts/; R's answers are kept in recorded/."""

TOPICS = {
    "parity": "one seeded table in R and in Python, and why signs differ",
    "sklearn": "R's prcomp beside scikit-learn's PCA, on the iris flowers",
    "geometry": "PCA by hand, on five points",
    "batches": "finding a batch effect, and telling it from chemistry",
    "pitfalls": "common reasons why R and Python seem to disagree",
}
NAMES = tuple(TOPICS)
