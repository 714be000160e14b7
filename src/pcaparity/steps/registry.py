"""Every step, in the order in which people usually take them. The audit tries other orders too, as rarer."""

from pcaparity.steps.missing.fill import Fill
from pcaparity.steps.missing.omit import OmitColumns, OmitRows
from pcaparity.steps.missing.pairwise import Pairwise
from pcaparity.steps.normalization.row_total import RowTotal
from pcaparity.steps.selection.columns import DropColumns
from pcaparity.steps.selection.constant import DropConstant
from pcaparity.steps.selection.index import AddIndex
from pcaparity.steps.selection.rows import DropRows
from pcaparity.steps.selection.top import TopVariance
from pcaparity.steps.selection.transpose import Transpose
from pcaparity.steps.step import Step
from pcaparity.steps.transforms.clip import Clip
from pcaparity.steps.transforms.log import Log
from pcaparity.steps.transforms.single_precision import SinglePrecision
from pcaparity.steps.transforms.standardize import Standardize

STEPS: tuple[type[Step], ...] = (
    Transpose,
    SinglePrecision,
    DropRows,
    RowTotal,
    DropColumns,
    OmitRows,
    OmitColumns,
    Log,
    Fill,
    DropConstant,
    TopVariance,
    AddIndex,
    Standardize,
    Clip,
    Pairwise,
)
