"""How a table is to be read. The command line imports this, so it loads no pandas."""

import codecs
import shlex
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_args

from pcaparity.errors import InputError
from pcaparity.text import listing

Missing = Literal["fail", "omit", "omit-variables", "keep"]
DecimalMark = Literal[".", ","]
ThousandsMark = Literal[",", ".", "'", " "]

_CHOICES = {"na": Missing, "decimal": DecimalMark, "thousands": ThousandsMark}


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """The options of `read_table`. `command_line` and `for_data` say who is asking, so that messages can suit them."""

    transpose: bool | None = None
    columns: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    na: Missing = "fail"
    log2: bool = False
    drop_constant: bool = False
    top: int | None = None
    sheet: str | None = None
    encoding: str | None = None
    header: bool | None = None
    decimal: DecimalMark | None = None
    thousands: ThousandsMark | None = None
    na_values: tuple[str, ...] = ()
    strip: tuple[str, ...] = ()
    skip_rows: tuple[int, ...] = ()
    make_unique: bool = False
    keep_summary_rows: bool = False
    layer: str | None = None
    command_line: bool = field(default=False, compare=False, repr=False)
    for_data: bool = field(default=True, compare=False, repr=False)

    @classmethod
    def checked(cls, *, command_line: bool = False, **typed: Any) -> TableOptions:
        """From what a user typed, in Python or on the command line. This is the only place that checks options."""
        caller = cls(command_line=command_line)
        options = cls(
            **{name: caller._checked(name, value) for name, value in typed.items()}, command_line=command_line
        )
        if options.thousands and options.thousands == options.decimal:
            raise InputError(f"{options.decimal!r} cannot be both the decimal mark and the thousands separator.")
        return options

    def _checked(self, name: str, value: Any) -> Any:
        from pcaparity.stats.options import flag, whole_number

        default = getattr(TableOptions, name)
        if value is None and default in (None, ()):
            return default
        if name in _CHOICES and value not in (choices := get_args(_CHOICES[name])):
            raise InputError(f"{self.spell(name, value)} is not known. The choices are {listing(choices)}.")
        if name == "skip_rows":
            return self._row_numbers(value)
        if name == "top":
            return whole_number("--top" if self.command_line else name, value, least=1)
        if name in ("header", "transpose") or isinstance(default, bool):
            return flag(name, value)
        if name == "encoding":
            self._require_codec(value)
        return _as_texts(value) if default == () else str(value)

    def _row_numbers(self, value: Any) -> tuple[int, ...]:
        numbers = [part.strip() for item in _as_texts(value) for part in item.split(",")]
        if not all(number.isdecimal() and int(number) for number in numbers):
            raise InputError(f"{self.spell('skip_rows', value)} must list line numbers of the file, counted from 1.")
        return tuple(sorted(set(map(int, numbers))))

    def _require_codec(self, encoding: str) -> None:
        try:
            "".encode(codecs.lookup(str(encoding)).name)
        except LookupError:
            raise InputError(
                f"{self.spell('encoding', encoding)} is not known. Common ones are gbk, big5 and cp1252."
            ) from None

    def spell(self, name: str, value: object = True) -> str:
        """An option as this user would type it: `--na omit` or `na='omit'`."""
        if not self.command_line:
            return f"{name}={value!r}"
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            return f"--{flag}" if value else f"--no-{flag}"
        return f"--{flag} {shlex.quote(','.join(map(str, value)) if isinstance(value, list) else str(value))}"

    def or_give(self, name: str, value: object = True, *, to: str) -> str:
        """A clause that offers an option as a remedy. A sample sheet or a result has no options, so gets none."""
        return f", or give {self.spell(name, value)} to {to}" if self.for_data else ""

    def skipping(self, lines: Iterable[int]) -> str:
        """A clause that offers to skip these lines, besides those that are skipped already."""
        numbers = sorted({*self.skip_rows, *map(int, lines)})
        return self.or_give("skip_rows", numbers, to="skip " + ("it" if len(numbers) == 1 else "them"))

    def split(self, items: Sequence[str], known: Collection[str]) -> list[str]:
        """On the command line 'a,b' is two names, unless it is one of the `known` names."""
        unsplit = {item for item in items if item in known or not self.command_line}
        return [name for item in items for name in ([item] if item in unsplit else map(str.strip, item.split(",")))]

    def for_other_file(self) -> TableOptions:
        """What carries over from the data's file to a sample sheet or a result."""
        return TableOptions(encoding=self.encoding, command_line=self.command_line, for_data=False)

    def to_dict(self) -> dict[str, Any]:
        options = {option.name: getattr(self, option.name) for option in fields(self) if option.compare}
        options["transpose"] = bool(self.transpose)
        return {name: list(value) if isinstance(value, tuple) else value for name, value in options.items()}


def _as_texts(items: Any) -> tuple[str, ...]:
    return tuple(map(str, items)) if isinstance(items, Iterable) and not isinstance(items, str) else (str(items),)
