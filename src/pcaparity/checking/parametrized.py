"""A seeded case as the pytest fixture `r_pca_case` hands it to a test."""

from pcaparity.checking.cases import Case
from pcaparity.records.record import Reference


class Expected(Reference):
    """R's answer to a seeded case. Unlike any other result, it asks the other side for all its components."""

    def __init__(self, reference: Reference) -> None:
        vars(self).update(vars(reference))


class PcaCase:
    """`x` is the test's own copy of the table; `expected` is R's `prcomp` of it with `center` and `scale`."""

    def __init__(self, case: Case) -> None:
        record = case.records["prcomp"]
        assert record.question.values is not None
        self.name, self.about = case.name, case.about
        self.x = record.question.values.copy()
        self.center, self.scale = record.question.center_and_scale
        self.expected = Expected(record.result)

    def __repr__(self) -> str:
        return f"<{self.name}: {self.about}>"
