"""Record fixtures/ from r_reference/cases.R: `python -m pcaparity.checking.recorder`."""

from pathlib import Path
from typing import Any

from pcaparity.bridge.connect import connect
from pcaparity.bridge.session import Session
from pcaparity.bridge.shipped import shipped
from pcaparity.records.record import Question
from pcaparity.records.record_file import RecordFile, write_records


def record_suite(session: Session, folder: Path) -> None:
    """Write one file a case, and delete the files of cases that are gone."""
    cases = session.call("reference_cases")
    for name, case in cases.items():
        questions = [Question(function, case["x"], **_options(given)) for function, given in case["calls"].items()]
        records = [question.ask(session) for question in questions]
        write_records(folder / f"{name}.json", RecordFile(case["about"].item(), records))
    for path in folder.glob("*.json"):
        if path.stem not in cases:
            path.unlink()


def _options(given: Any) -> Any:
    """R has no scalars, and its empty list has no names."""
    if isinstance(given, dict | list):
        return {name: _options(value) for name, value in dict(given).items()}
    return given.item() if given.size == 1 else given


if __name__ == "__main__":
    record_suite(connect("4.5"), shipped("fixtures"))
