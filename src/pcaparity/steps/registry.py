"""Every step, in the order in which people usually take them. The audit tries other orders too, as rarer."""

from pcaparity.steps.fitting.column_weights import ColumnWeights
from pcaparity.steps.fitting.fitted_rows import FittedRows
from pcaparity.steps.fitting.projection import UncentredScores
from pcaparity.steps.fitting.row_weights import RowWeights
from pcaparity.steps.missing.fill import Fill
from pcaparity.steps.missing.omit import OmitColumns, OmitRows
from pcaparity.steps.missing.pairwise import Pairwise
from pcaparity.steps.normalization.center_rows import CenterRows
from pcaparity.steps.normalization.library_sizes import LibrarySizes
from pcaparity.steps.normalization.quantiles import EqualQuantiles
from pcaparity.steps.normalization.row_statistic import RowStatistic
from pcaparity.steps.normalization.row_total import RowTotal
from pcaparity.steps.normalization.size_factors import SizeFactors
from pcaparity.steps.selection.columns import DropColumns
from pcaparity.steps.selection.common_variants import KeepCommonVariants
from pcaparity.steps.selection.constant import DropConstant
from pcaparity.steps.selection.expressed import KeepExpressed
from pcaparity.steps.selection.index import AddIndex
from pcaparity.steps.selection.rows import DropRows
from pcaparity.steps.selection.top import TopVariance
from pcaparity.steps.selection.transpose import Transpose
from pcaparity.steps.step import Step
from pcaparity.steps.transforms.arcsinh import Arcsinh, StabilizeVariance
from pcaparity.steps.transforms.clip import Clip
from pcaparity.steps.transforms.log import Log
from pcaparity.steps.transforms.regress import RegressOut
from pcaparity.steps.transforms.root import Root
from pcaparity.steps.transforms.single_precision import SinglePrecision
from pcaparity.steps.transforms.some_columns import LogColumns, RootColumns
from pcaparity.steps.transforms.standardize import Standardize
from pcaparity.steps.transforms.units import Units

STEPS: tuple[type[Step], ...] = (
    Transpose,
    SinglePrecision,
    DropRows,
    KeepCommonVariants,
    KeepExpressed,
    RowTotal,
    SizeFactors,
    LibrarySizes,
    RowStatistic,
    DropColumns,
    OmitRows,
    OmitColumns,
    FittedRows,
    LogColumns,
    RootColumns,
    Root,
    Log,
    Arcsinh,
    StabilizeVariance,
    EqualQuantiles,
    CenterRows,
    Fill,
    DropConstant,
    TopVariance,
    RegressOut,
    AddIndex,
    Units,
    Standardize,
    Clip,
    ColumnWeights,
    RowWeights,
    Pairwise,
    UncentredScores,
)
