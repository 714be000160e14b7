"""Choosing one of the several results or layers that an object holds."""

from collections.abc import Collection
from dataclasses import dataclass

from pcaparity.errors import InputError
from pcaparity.io.options import TableOptions
from pcaparity.text import listing

_SAVE_ONE = "Save the one that you mean in a file of its own"


@dataclass(frozen=True)
class Choice:
    """The name that the user gave to an option, if any. `option` is empty where the command has none to offer."""

    name: str | None = None
    option: str = ""
    options: TableOptions = TableOptions()  # noqa: RUF009 - it is frozen

    @classmethod
    def for_side(cls, side: str, name: str | None, options: TableOptions | None = None) -> Choice:
        """Which PCA of the result A, or of B."""
        return cls(name, f"pick_{side.lower()}", options or TableOptions())

    @classmethod
    def of_layer(cls, options: TableOptions) -> Choice:
        return cls(options.layer, "layer" if options.for_data else "", options)

    def among(self, names: Collection[str], holder: object, things: str) -> str:
        """The name that was asked for, whole or by a part such as the `pca` of `seurat$pca`; else the only one."""
        partly = [name for name in names if f"/{self.name}/" in f"/{name}/" or f"${self.name}$" in f"${name}$"]
        found = list(names) if self.name is None else [self.name] if self.name in names else partly
        if len(found) == 1:
            return found[0]
        if not any(names):
            raise self.needless(holder)
        problem = f"holds several {things}:" if found else f"has no {self.name!r}. Its {things} are"
        offered = found or list(names)
        remedy = f"Choose one, as with {self.spelled(offered[0])}" if self.option else _SAVE_ONE
        raise InputError(f"{holder} {problem} {listing(offered, most=30)}. {remedy}.")

    def spelled(self, name: str | None) -> str:
        return self.options.spell(self.option, name)

    def needless(self, holder: object) -> InputError:
        return InputError(f"{holder} holds nothing to choose from by name. Leave out {self.spelled(self.name)}.")
