"""The process that holds R. It imports nothing of pcaparity, and suits Python 3.9 and rpy2 3.4.5.

A request is `(code, variables)`; its reply is `("value", value)` or `("error", R's message)`. Both are pickles of
built-in types. An R value travels as None or as `(type, content, attributes)`, with numbers as raw bytes.
"""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable
from importlib import metadata
from typing import Any

_EVALUATE = """
function(code, variables) tryCatch(
  list("value", eval(parse(text = code, encoding = "UTF-8"), list2env(variables, parent = globalenv()))),
  error = function(e) list("error", conditionMessage(e))
)
"""


class EmbeddedR:
    """R, started without any profile, and the conversions to and from it."""

    def __init__(self) -> None:
        from rpy2 import rinterface
        from rpy2.rinterface_lib import embedded

        embedded.set_initoptions(("pcaparity", "--quiet", "--vanilla"))
        rinterface.initr()
        self._r = rinterface
        self._base = rinterface.baseenv
        self._base["options"](**{"rpy2.version": metadata.version("rpy2")})
        self._evaluate = self._base["eval"](rinterface.parse(_EVALUATE), rinterface.baseenv)
        self._numbers: dict[str, Any] = {
            "double": (rinterface.FloatSexpVector, "d"),
            "integer": (rinterface.IntSexpVector, "i"),
            "logical": (rinterface.BoolSexpVector, "i"),
        }

    def answer(self, code: str, variables: Any) -> tuple[str, Any]:
        kind, value = self._evaluate(code, self._to_r(variables))
        return kind[0], self._from_r(value) if kind[0] == "value" else value[0]

    def _to_r(self, value: Any) -> Any:
        if value is None:
            return self._r.NULL
        kind, content, attributes = value
        if kind == "list":
            vector = self._r.ListSexpVector([self._to_r(item) for item in content])
        elif kind == "character":
            vector = self._r.StrSexpVector([self._r.NA_Character if text is None else text for text in content])
        else:
            vector_type, code = self._numbers[kind]
            vector = vector_type.from_memoryview(memoryview(content).cast(code)) if content else vector_type([])
        for name, attribute in attributes.items():
            if name == "dim":  # in place: `attr<-` would copy a large matrix
                vector.do_slot_assign(name, self._to_r(attribute))
            else:
                vector = self._base["attr<-"](vector, name, self._to_r(attribute))
        return vector

    def _from_r(self, value: Any) -> Any:
        content: Any
        if isinstance(value, self._r.ListSexpVector):
            kind, content = "list", [self._from_r(item) for item in value]
        elif isinstance(value, (self._r.StrSexpVector, *(vector for vector, _ in self._numbers.values()))):
            bare = self._base["as.vector"](value)  # which also turns a factor into its labels
            kind = self._base["typeof"](bare)[0]
            if kind == "character":
                content = [text if isinstance(text, str) else None for text in self._base["enc2utf8"](bare)]
            else:
                content = bytearray(bare.memoryview()) if len(bare) else bytearray()
        else:
            return None
        wanted = {"names", "dim", "dimnames", "row.names"}.intersection(value.list_attrs())
        return kind, content, {name: self._from_r(self._base["attr"](value, name)) for name in wanted}


def serve(start: Callable[[], Callable[..., Any]]) -> None:
    """Answer requests, each a tuple of arguments, with the function that `start` returns."""
    # The protocol moves to descriptors of its own, so that nothing that is printed or read can disturb it.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    answer = start()
    while True:
        pickle.dump(answer(*pickle.load(incoming)), outgoing, protocol=5)
        outgoing.flush()


if __name__ == "__main__":
    serve(lambda: EmbeddedR().answer)
