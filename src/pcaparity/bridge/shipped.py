"""The folders that ship with the package from the top of the repository."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped(name: Literal["r_reference", "fixtures"]) -> Path:
    """A wheel holds the folder inside the package; an editable install leaves it in the checkout."""
    inside = _PACKAGE / name
    return inside if inside.is_dir() else _PACKAGE.parents[1] / name
