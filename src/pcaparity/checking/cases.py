"""The seeded cases, as R answered them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from pcaparity.bridge.shipped import shipped
from pcaparity.errors import PcaparityError
from pcaparity.records.record import Record
from pcaparity.records.record_file import read_records

if TYPE_CHECKING:
    from pcaparity.bridge.session import Session


@dataclass(frozen=True)
class Case:
    """One table, and R's record for each function that was called on it."""

    name: str
    about: str
    records: Mapping[str, Record]

    @property
    def is_plain(self) -> bool:
        """Whether a function of `center` and `scale` alone, each true or false, can answer it."""
        if "prcomp" not in self.records:
            return False
        options = self.records["prcomp"].question.options
        return all(name in ("center", "scale") and isinstance(value, bool) for name, value in options.items())

    @property
    def versions(self) -> Mapping[str, str]:
        """Of the R that answered."""
        return next(iter(self.records.values())).versions

    def only(self, function: str) -> Case:
        return Case(self.name, self.about, {function: self.records[function]})

    def asked_again(self, session: Session) -> Case:
        """The same questions, with live R's answers."""
        return Case(self.name, self.about, {name: old.question.ask(session) for name, old in self.records.items()})


@cache
def recorded_cases() -> Mapping[str, Case]:
    """Every case of fixtures/, by name."""
    folder = shipped("fixtures")
    files = {path.stem: read_records(path) for path in sorted(folder.glob("*.json"), key=lambda path: path.stem)}
    if not files:
        raise PcaparityError(f"The recorded suite is missing from {folder}. Install pcaparity again.")
    return {
        name: Case(name, file.about, {record.question.function: record for record in file.records})
        for name, file in files.items()
    }
