"""The one format of fixtures/ and of the records that the pytest plugin stores. docs/testing.md describes it.

Users keep these files, so every later release must read every earlier format.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pcaparity.errors import InputError
from pcaparity.files import written_whole
from pcaparity.records.record import Question, Record
from pcaparity.records.script_record import QUANTITIES, ScriptQuestion, ScriptRecord

FORMAT = 2  # It adds scripts. A file that has none is still written in format 1.
_VERSIONS = ("r", "rpy2", "blas", "lapack", "platform", "source")


class RecordError(InputError):
    """A record file that is damaged, or too new."""


@dataclass(frozen=True)
class RecordFile:
    """The records of one seeded case, or of one test."""

    about: str
    records: Sequence[Record]
    scripts: Sequence[ScriptRecord] = ()


def read_records(path: Path) -> RecordFile:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise RecordError(f"{path} is in record format {content['format']}, which needs a newer pcaparity.")
        tables = [_read_table(table) for table in content["inputs"]]
        records = [_read_record(entry, tables) for entry in content["records"]]
        scripts = [_read_script(entry) for entry in content["scripts"]] if content["format"] > 1 else []
        return RecordFile(str(content["about"]), records, scripts)
    except RecordError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise RecordError(f"{path} is damaged: {cause}.") from None


def write_records(path: Path, file: RecordFile) -> None:
    """The same records give the same bytes. A table that several calls share is stored once."""
    tables: list[Any] = []
    entries = []
    for record in file.records:
        question = record.question
        table = None if question.data is None else _table_entry(question.data)
        if table is not None and table not in tables:
            tables.append(table)
        entries.append(
            {
                "call": question.call,
                "function": question.function,
                "input": None if table is None else tables.index(table),
                "options": _lists(question.options),
                "versions": dict(record.versions),
                "sha256": _checksum(question, record.answer),
                "answer": _lists(record.answer),
            }
        )
    content = {"format": 1, "about": file.about, "records": entries, "inputs": tables}
    if file.scripts:
        content |= {"format": FORMAT, "scripts": [_script_entry(record) for record in file.scripts]}
    with written_whole(path) as draft:
        draft.write_text(_layout(content) + "\n", encoding="utf-8", newline="\n")


def _read_table(entry: Mapping[str, Any]) -> pd.DataFrame:
    values = np.array(entry["values"], dtype=np.float64)
    return pd.DataFrame(values, index=entry["rows"], columns=entry["columns"], copy=False)


def _read_record(entry: Mapping[str, Any], tables: Sequence[pd.DataFrame]) -> Record:
    data = None if entry["input"] is None else tables[entry["input"]]
    question = Question(entry["function"], data, **entry["options"])
    answer = {part: np.array(numbers, dtype=np.float64) for part, numbers in entry["answer"].items()}
    if _checksum(question, answer) != entry["sha256"]:
        raise ValueError("its numbers are not the ones that were recorded")
    return Record(question, answer, {name: str(entry["versions"][name]) for name in _VERSIONS})


def _script_entry(record: ScriptRecord) -> dict[str, Any]:
    answer = {name: _table_entry(pd.DataFrame(v)) if name in QUANTITIES else v for name, v in record.answer.items()}
    entry = {
        "question": vars(record.question),
        **{name: dict(getattr(record, name)) for name in ("files", "versions", "packages")},
        "answer": answer,
        "data": None if record.data is None else _table_entry(record.data),
    }
    return {**entry, "sha256": _script_checksum(entry)}


def _read_script(entry: Mapping[str, Any]) -> ScriptRecord:
    if _script_checksum({key: part for key, part in entry.items() if key != "sha256"}) != entry["sha256"]:
        raise ValueError("its numbers are not the ones that were recorded")
    answer = {name: _read_table(part) if name in QUANTITIES else part for name, part in entry["answer"].items()}
    vectors = {name: answer[name].iloc[:, 0] for name in answer.keys() & {"center", "scale"}}
    data = entry["data"] and _read_table(entry["data"])
    question = ScriptQuestion(**entry["question"])
    return ScriptRecord(question, answer | vectors, data, entry["files"], entry["versions"], entry["packages"])


def _script_checksum(entry: Mapping[str, Any]) -> str:
    """With every number read as a float, since a JSON formatter may write 1.0 as 1."""
    as_floats = json.loads(json.dumps(entry), parse_int=float, parse_float=lambda text: float(text) + 0.0)
    return hashlib.sha256(json.dumps(as_floats, sort_keys=True).encode()).hexdigest()


def _checksum(question: Question, answer: Mapping[str, Any]) -> str:
    """Of the numbers, not the text: other line ends or a JSON formatter do no harm, and an edited digit shows."""
    digest = hashlib.sha256()
    for name, part in [(question.function, question.values), *question.flat_options.items(), *sorted(answer.items())]:
        if isinstance(part, np.ndarray):
            canonical = np.where(np.isfinite(part), part + 0.0, np.inf)  # one zero, and one missing value
            digest.update(f"{name}{part.shape}".encode() + canonical.astype("<f8").tobytes())
        else:
            digest.update(f"{name}={part}".encode())
    return digest.hexdigest()


def _table_entry(data: pd.DataFrame) -> dict[str, Any]:
    def labels(index: pd.Index) -> list[str] | None:
        return None if isinstance(index, pd.RangeIndex) else [str(label) for label in index]

    return {"rows": labels(data.index), "columns": labels(data.columns), "values": _lists(data.to_numpy())}


def _lists(value: Any) -> Any:
    """Arrays as lists. JSON has no NaN, so a missing value is null."""
    if isinstance(value, np.ndarray):
        return np.where(np.isfinite(value), value.astype(object), np.array(None)).tolist()
    return {key: _lists(part) for key, part in value.items()} if isinstance(value, Mapping) else value


def _layout(value: Any, indent: str = "") -> str:
    """JSON with one row of numbers a line, which keeps a file small and its diffs readable."""
    items = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(items, list) or not any(isinstance(item, list | dict) for item in items):
        return json.dumps(value, separators=(",", ":") if isinstance(value, list) else None)
    keys, ends = ([f"{json.dumps(k)}: " for k in value], "{}") if isinstance(value, dict) else ([""] * len(items), "[]")
    lines = [f"{indent} {key}{_layout(item, indent + ' ')}" for key, item in zip(keys, items, strict=True)]
    return f"{ends[0]}\n" + ",\n".join(lines) + f"\n{indent}{ends[1]}"
