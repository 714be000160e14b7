"""What was read from a table and what was set aside, for people and for JSON."""

from dataclasses import dataclass
from typing import Any

from pcaparity.io.formats.source import Source
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.roles import Roles
from pcaparity.provenance import file_sha256
from pcaparity.text import count, listing

_REASONS = {
    "text": "Text, kept as labels",
    "labels": "Used as labels",
    "identifiers": "IDs or codes, kept as labels",
    "excluded": "Excluded",
    "not chosen": "Not chosen",
    "empty": "Empty, so left out",
    "missing": "With missing cells, so left out",
    "constant": "Constant, so left out",
    "low variance": "Of less variance, so left out",
}


@dataclass(frozen=True)
class TableDescription:
    source: Source
    options: TableOptions
    roles: Roles
    rows: int
    omitted_rows: int

    @property
    def statement(self) -> tuple[str, ...]:
        variables = [self.source.name(j) for j in self.roles.variables]
        size = f"{count(self.rows, 'row')} and {count(len(variables), 'variable')}"
        sentences = [f"Read {size} from {self.source.path.name}: {listing(variables)}."]
        sentences += [*self.source.notes, *self.roles.notes, *self.roles.cautions]
        sentences += [
            f"{_REASONS[why]}: {listing(dict.fromkeys(names))}." for why, names in self.roles.set_aside.items()
        ]
        if self.omitted_rows:
            sentences.append(f"Left out {count(self.omitted_rows, 'row')} with missing cells.")
        if self.options.log2:
            sentences.append("Took log2(x + 1) of every value.")
        return tuple(sentences)

    @property
    def sha256(self) -> str:
        return file_sha256(self.source.path)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.source.path.name,
            "sha256": self.sha256,
            "options": self.options.to_dict(),
            "rows": self.rows,
            "variables": len(self.roles.variables),
            "omitted_rows": self.omitted_rows,
            "set_aside": self.roles.set_aside,
            "cautions": list(self.roles.cautions),
            "statement": list(self.statement),
        }


class Described:
    """What loaded and streamed tables both say of themselves."""

    description: TableDescription

    @property
    def statement(self) -> tuple[str, ...]:
        """Sentences that say what was read and what was set aside."""
        return self.description.statement

    @property
    def row_names_column(self) -> str:
        """The heading of the column that names the rows, or ''."""
        column = self.description.roles.row_names
        return "" if column is None else self.description.source.names[column]

    def to_dict(self) -> dict[str, Any]:
        return self.description.to_dict()
