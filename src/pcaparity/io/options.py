"""How a table is to be read. The command line imports this, so it loads no pandas."""

import codecs
from dataclasses import asdict, dataclass, field
from numbers import Integral
from typing import Any, Literal, get_args

from pcaparity.errors import InputError
from pcaparity.text import listing

Missing = Literal["fail", "omit", "keep"]
DecimalMark = Literal[".", ","]


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """The options of `read_table`. The last two only decide what messages suggest, and in which spelling."""

    transpose: bool = False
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
    command_line: bool = field(default=False, compare=False, repr=False)
    for_data: bool = field(default=True, compare=False, repr=False)

    def __post_init__(self) -> None:
        for name, choices in (("na", get_args(Missing)), ("decimal", (None, *get_args(DecimalMark)))):
            if getattr(self, name) not in choices:
                known = listing(filter(None, choices))
                raise InputError(f"{self.spell(name, getattr(self, name))} is not known. The choices are {known}.")
        if self.header not in (None, True, False) or type(self.header) is int:
            raise InputError(f"header={self.header!r} is not known. Give True, False, or None to let the file decide.")
        if self.top is not None and (not isinstance(self.top, Integral) or self.top < 1):
            raise InputError(f"{self.spell('top', self.top)} keeps no variable. Give a whole number from 1 up.")
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError:
            raise InputError(
                f"{self.spell('encoding', self.encoding)} is not known. Common ones are gbk, big5 and cp1252."
            ) from None

    def spell(self, name: str, value: object = True) -> str:
        """An option as this user would type it: `--na omit` or `na='omit'`."""
        if not self.command_line:
            return f"{name}={value!r}"
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            return f"--{flag}" if value else f"--no-{flag}"
        text = ",".join(value) if isinstance(value, list) else str(value)
        return f"--{flag} {text if text.replace('.', '').replace('_', '').isalnum() else repr(text)}"

    def for_other_file(self) -> "TableOptions":
        """What carries over from the data's file to a sample sheet or a result."""
        return TableOptions(encoding=self.encoding, command_line=self.command_line, for_data=False)

    def to_dict(self) -> dict[str, Any]:
        options = asdict(self) | {"columns": list(self.columns), "exclude": list(self.exclude)}
        del options["command_line"], options["for_data"]
        return options
