"""Writing a file whole or not at all."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pcaparity.errors import OutputError


def refuse_overwriting(path: Path, inputs: Iterable[Path]) -> None:
    """Raise if `path` is one of the inputs, under any name."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise OutputError(f"{path} is an input of this command. Choose another name for the output.")


@contextmanager
def written_whole(path: Path, *, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a draft path to write to. It becomes `path` only if the block ends without an error."""
    refuse_overwriting(path, inputs)
    draft = path.parent / f".{secrets.token_hex(6)}{path.suffix}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(path)
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}. Choose a folder that is writable and has room."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
