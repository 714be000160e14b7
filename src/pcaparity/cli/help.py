"""How a command describes its options, and answers their commonest misuse."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperCommand

from pcaparity.errors import InputError
from pcaparity.text import listing

_TRUTH_VALUES = {"true", "t", "yes", "1", "false", "f", "no", "0"}
_WANTED = {"int_parsing": "a whole number", "float_parsing": "a number", "greater_than_equal": "{ge} or more"}


class PlainCommand(TyperCommand):
    """Help that shows what to type. Typer's own gives Python's types, and each switch one as if it took a value."""

    allow_extra_args = True  # so that `parse_args` can say what to do with them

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
        self._refuse_values_of_switches(args)
        try:
            left_over = super().parse_args(ctx, args)
        except typer.BadParameter as error:
            ctx.fail(_in_words(error))
        if left_over:
            ctx.fail(f"There is no place for {listing(left_over)}. {self._remedy_for_too_many(ctx)}")
        return left_over

    def _remedy_for_too_many(self, ctx: Any) -> str:
        lists = (one for one in self.params if "," in (one.metavar or "") and ctx.params[one.name])
        if given := next(lists, None):
            return f"Join several values with commas and no spaces: {_entry(given)[0]}."
        files = listing((_value(one) for one in self.params if _is_argument(one)), quote=False) or "no file"
        return f"This command takes {files}. Put quotes around a name that has spaces."

    def _refuse_values_of_switches(self, args: list[str]) -> None:
        """After R's `scale. = TRUE` people write `--scale TRUE`, where TRUE would be taken for a file."""
        switches = {name: option for option in self.params if _is_switch(option) for name in option.opts}
        joined = (argument.partition("=")[::2] for argument in args)
        for name, value in [*pairwise(args), *joined]:
            if name in switches and value.lower() in _TRUTH_VALUES and not Path(value).exists():
                no = "".join(f"write {opposite}" for opposite in switches[name].secondary_opts) or "leave it out"
                raise InputError(f"{name} takes no value. For yes, write {name} alone. For no, {no}.")


def _in_words(error: typer.BadParameter) -> str:
    """Typer would pass on the words of Pydantic, which speak of Python's types."""
    name, meaning = _entry(error.param)
    if not error.message:
        return f"{name} is missing. Give {meaning[0].lower()}{meaning[1:]}"
    faults: list[dict[str, Any]] = getattr(error.__cause__, "errors", list)()
    if faults and (wanted := _WANTED.get(faults[0]["type"])):
        return f"{name} must be {wanted.format_map(faults[0].get('ctx', {}))}, and not {faults[0]['input']}."
    return f"{name}: {error.message.removeprefix('Value error, ')}"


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
    has_default = parameter.default is not None and parameter.show_default
    return name, parameter.help + f" Default: {parameter.default}." * has_default
