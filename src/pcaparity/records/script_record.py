"""The record of what a user's own R script answered."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from pcaparity.records.record import Reference

QUANTITIES = ("sdev", "proportions", "loadings", "scores", "center", "scale")
SETTINGS = ("n_obs", "route", "tool", "whitened", "unchecked")


@dataclass(frozen=True, eq=False)
class ScriptQuestion:
    """`named` is the R variable that holds the answer, or None for the last PCA. `variables` are as JSON holds them."""

    name: str
    sha256: str
    named: str | None
    variables: Mapping[str, Any]

    @property
    def call(self) -> str:
        return f"script({', '.join([*map(repr, filter(None, [self.name, self.named])), *self.variables])})"


@dataclass(frozen=True, eq=False)
class ScriptRecord:
    """`data` went into the PCA. `files` has the SHA-256 of what the script read, by paths from its own folder."""

    question: ScriptQuestion
    answer: Mapping[str, Any]
    data: pd.DataFrame | None
    files: Mapping[str, str]
    versions: Mapping[str, str]
    packages: Mapping[str, str]

    @property
    def result(self) -> Reference:
        parts = {name: part.copy() if name in QUANTITIES else part for name, part in self.answer.items()}
        return Reference(self.data, **parts, source=f"{self.question.name} in R {self.versions['r']}")
