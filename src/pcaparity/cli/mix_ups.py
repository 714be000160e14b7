"""Files that were given to the wrong command, or in the wrong order."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pcaparity.errors import InputError

_SCRIPTS = {".r", ".py", ".rmd", ".qmd", ".ipynb"}


@contextmanager
def naming_mix_ups(*, data: Path | None = None, results: tuple[Path | None, ...] = ()) -> Iterator[None]:
    """If a file cannot be read because it is of another kind, say where it belongs."""
    try:
        yield
    except InputError as error:
        for path in filter(None, [data, *results]):
            if path.suffix.lower() in _SCRIPTS and path.is_file():
                raise InputError(
                    f"{path} is code. Give the files that it saves, or have `pcaparity trace` run the script."
                ) from error
        if data is not None and _holds_a_fit(data):
            raise InputError(
                f"{error} If {data} is one of the results: the table comes first, as in `pcaparity audit DATA A B`. "
                "Without the table, use `pcaparity compare A B`."
            ) from error
        raise


def _holds_a_fit(path: Path) -> bool:
    from pcaparity.auditing.inputs import Given

    try:
        return Given.read("DATA", path).result.sdev is not None
    except InputError:
        return False
