"""How a command describes its options, and answers their commonest misuse."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from pcaparity.errors import InputError

_TRUTH_VALUES = {"true", "t", "yes", "1", "false", "f", "no", "0"}


class PlainCommand(TyperCommand):
    """Help as plain text. Typer's boxes give each switch a type, as if it took a value, and cut long names short."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                own = getattr(parameter, "rich_help_panel", None)
                sections.setdefault(own or f"{parameter.param_type_name.capitalize()}s", []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=22)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """After R's `scale. = TRUE` people write `--scale TRUE`, where TRUE would be taken for a file."""
        switches = {name for option in self.params if getattr(option, "is_flag", False) for name in option.opts}
        for name, value in pairwise(args):
            if name in switches and value.lower() in _TRUTH_VALUES and not Path(value).exists():
                raise InputError(f"{name} takes no value, so remove {value!r}. The switch alone means yes.")
        return super().parse_args(ctx, args)
