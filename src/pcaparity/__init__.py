"""Is this PCA the same as R's, and if not, why?

Names load on first use: every pytest run on a user's machine imports this package for its plugin.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pcaparity.version import __version__ as __version__

if TYPE_CHECKING:
    from pcaparity.auditing.audit import audit as audit
    from pcaparity.auditing.outcome import Audit as Audit
    from pcaparity.checking.check import check as check
    from pcaparity.comparing import compare as compare
    from pcaparity.comparison.outcome import Comparison as Comparison
    from pcaparity.errors import InputError as InputError
    from pcaparity.errors import PcaparityError as PcaparityError
    from pcaparity.estimator import PrComp as PrComp
    from pcaparity.exploration.batches import batch_effect as batch_effect
    from pcaparity.exploration.outliers import outliers as outliers
    from pcaparity.io.tables.scan import scan_table as scan_table
    from pcaparity.io.tables.table import read_table as read_table
    from pcaparity.result import PCAResult as PCAResult
    from pcaparity.stats.cmdscale import cmdscale as cmdscale
    from pcaparity.stats.cov_wt import cov_wt as cov_wt
    from pcaparity.stats.eigen import eigen as eigen
    from pcaparity.stats.eigen import eigen_pca as eigen_pca
    from pcaparity.stats.moments import cor as cor
    from pcaparity.stats.moments import cov as cov
    from pcaparity.stats.moments import scale as scale
    from pcaparity.stats.prcomp import prcomp as prcomp
    from pcaparity.stats.prcomp_irlba import prcomp_irlba as prcomp_irlba
    from pcaparity.stats.princomp import princomp as princomp
    from pcaparity.stats.random import RRandom as RRandom
    from pcaparity.stats.random import matrix as matrix
    from pcaparity.stats.rotation import promax as promax
    from pcaparity.stats.rotation import varimax as varimax
    from pcaparity.tracing.trace import trace as trace

_HOMES = {
    "trace": "tracing.trace",
    "audit": "auditing.audit",
    "Audit": "auditing.outcome",
    "PrComp": "estimator",
    "check": "checking.check",
    "read_table": "io.tables.table",
    "scan_table": "io.tables.scan",
    "batch_effect": "exploration.batches",
    "outliers": "exploration.outliers",
    "Comparison": "comparison.outcome",
    "compare": "comparing",
    "matrix": "stats.random",
    "RRandom": "stats.random",
    "varimax": "stats.rotation",
    "promax": "stats.rotation",
    "cmdscale": "stats.cmdscale",
    "cov_wt": "stats.cov_wt",
    "cor": "stats.moments",
    "cov": "stats.moments",
    "scale": "stats.moments",
    "eigen_pca": "stats.eigen",
    "eigen": "stats.eigen",
    "princomp": "stats.princomp",
    "prcomp": "stats.prcomp",
    "prcomp_irlba": "stats.prcomp_irlba",
    "InputError": "errors",
    "PCAResult": "result",
    "PcaparityError": "errors",
}
_SUBMODULES = ("plot", "testing")
__all__ = [*_HOMES, *_SUBMODULES]


def __getattr__(name: str) -> object:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(__all__)
