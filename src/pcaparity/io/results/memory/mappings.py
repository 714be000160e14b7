"""A result given as a mapping from names to arrays."""

import inspect
from collections.abc import Mapping
from typing import Any

from pcaparity.errors import InputError
from pcaparity.io.results.loose.assembly import assemble
from pcaparity.io.results.loose.members import holds_r_scores
from pcaparity.io.results.loose.names import QUANTITIES, quantity_named
from pcaparity.io.results.loose.part import Part, part_in_memory
from pcaparity.result import PCAResult
from pcaparity.text import listing

_SETTINGS = frozenset(inspect.signature(PCAResult).parameters).difference(QUANTITIES, ["rotation"])


def from_mapping(mapping: Mapping[Any, Any]) -> PCAResult:
    """A key that we do not know is an error: it is most likely mistyped, and its table would go unchecked."""
    names = {key: "scores" if holds_r_scores(key, mapping) else quantity_named(key) for key in mapping}
    unknown = [key for key, name in names.items() if not name and key not in _SETTINGS]
    if unknown or not any(names.values()):
        raise unknown_names("The mapping", unknown or list(mapping))
    if {"decimals", "rounding"} & mapping.keys():
        return PCAResult(**{(key if key == "rotation" else names[key]) or key: item for key, item in mapping.items()})
    parts: dict[str, Part] = {}
    for key, name in names.items():
        if name and mapping[key] is not None:
            part = part_in_memory(mapping[key], repr(key))
            if parts.setdefault(name, part) is not part:
                raise InputError(f"{parts[name].origin} and {part.origin} both hold {name}. Keep one of them.")
    return assemble(parts, **{key: mapping[key] for key in _SETTINGS & mapping.keys()})


def unknown_names(origin: object, names: list[Any]) -> InputError:
    return InputError(
        f"{origin} holds {listing(names) or 'nothing'}, which we do not know. The parts of a PCA are called "
        f"{listing(QUANTITIES, quote=False)}."
    )
