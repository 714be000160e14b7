"""Evidence that a result is the right analysis of this data, computed inaccurately.

Being close is no evidence, since other data can be close too. An inaccurate solver leaves exact traces, though: its
vectors are still orthonormal, and its scores and variances still follow from those vectors and this data. So each
kind of evidence recomputes what the solver must have returned, given its vectors, and the usual proof is run on that.
"""

from collections.abc import Iterator

import numpy as np

from pcaparity.auditing.proof import float32
from pcaparity.auditing.proof.allowances import Suspect
from pcaparity.auditing.proof.approximate import approximate
from pcaparity.auditing.proof.recomputed import Recomputed
from pcaparity.auditing.proof.round_off import round_off
from pcaparity.auditing.reported import Reported


def suspects(side: Reported, exact: Recomputed) -> Iterator[Suspect]:
    """Each inaccuracy that has evidence, the strongest first."""
    spectrum = side.spectrum
    is_falling = spectrum is None or (np.diff(spectrum.values) <= 0).all()
    if spectrum is None or is_falling or any(held.width != spectrum.width for held in side.quantities.values()):
        yield from _in_order(side, exact)
        return
    falling = np.argsort(-spectrum.values[0], kind="stable")
    for suspect in _in_order(side.take(falling), exact):
        yield suspect._replace(side=suspect.side.take(np.argsort(falling)))
    if has_traces(side, exact):
        yield from approximate(side, exact)  # TruncatedSVD's variances need not fall, though its components do.


def has_traces(side: Reported, exact: Recomputed) -> bool:
    """Whether the result has the whole vectors of a plain PCA, on which a solver leaves its traces."""
    return not side.excerpts and side.has_leading_components and exact.is_plain


def _in_order(side: Reported, exact: Recomputed) -> Iterator[Suspect]:
    yield from float32.shown(side, exact)
    if has_traces(side, exact):
        yield from round_off(side, exact)
        yield from approximate(side, exact)
    yield from float32.unshown(side, exact)
