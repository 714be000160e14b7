"""How a command describes its options, and answers their commonest misuse."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from pcaparity.errors import InputError

_TRUTH_VALUES = {"true", "t", "yes", "1", "false", "f", "no", "0"}


class PlainCommand(TyperCommand):
    """Help that shows what to type. Typer's own gives Python's types, and each switch one as if it took a value."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (parameter for parameter in self.params if _is_argument(parameter))
        return [*(_value(one) if one.required else f"[{_value(one)}]" for one in arguments), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            usual = "Arguments" if _is_argument(parameter) else "Options"
            sections.setdefault(getattr(parameter, "rich_help_panel", None) or usual, []).append(_entry(parameter))
        for title, entries in sections.items():
            with formatter.section(title):
                formatter.write_dl(entries, col_max=22)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """After R's `scale. = TRUE` people write `--scale TRUE`, where TRUE would be taken for a file."""
        switches = {name: option for option in self.params if _is_switch(option) for name in option.opts}
        joined = (argument.partition("=")[::2] for argument in args)
        for name, value in [*pairwise(args), *joined]:
            if name in switches and value.lower() in _TRUTH_VALUES and not Path(value).exists():
                no = "".join(f"write {opposite}" for opposite in switches[name].secondary_opts) or "leave it out"
                raise InputError(f"{name} takes no value. For yes, write {name} alone. For no, {no}.")
        return super().parse_args(ctx, args)


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _is_switch(parameter: Any) -> bool:
    return getattr(parameter, "is_flag", False)


def _value(parameter: Any) -> str:
    return str(parameter.metavar or parameter.name.upper())


def _entry(parameter: Any) -> tuple[str, str]:
    """What to type, and what it does."""
    if _is_switch(parameter):
        return " / ".join([*parameter.opts, *parameter.secondary_opts]), parameter.help
    name = _value(parameter) if _is_argument(parameter) else f"{parameter.opts[0]} {_value(parameter)}"
    return name, parameter.help + ("" if parameter.default is None else f" Default: {parameter.default}.")
