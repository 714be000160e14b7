"""What can be said of a result that no recipe reproduces: what was ruled out, and how the nearest recipe fails."""

from collections.abc import Iterator
from dataclasses import replace

from pcaparity.auditing.search import Fit, Search
from pcaparity.auditing.slips import slip
from pcaparity.auditing.wording import sentence, steps
from pcaparity.comparison.outcome import Cell
from pcaparity.text import count, listing

_FEW_BITS = 30
_NEAR_DIGITS = 0.5


def unexplained(name: str, search: Search) -> str:
    return " ".join(
        [f"No recipe reproduces {name} from this data.", *_nearest(name, search), *_ruled_out(name, search)]
    )


def _ruled_out(name: str, search: Search) -> Iterator[str]:
    recipes, layout = search.ruled_out, search.layouts[0]
    rows, n = layout.side.length("scores"), len(search.data.sheet(layout.transposed).rows)
    if rows is not None and 2 * rows < n:
        yield f"It has scores for only {rows:,} of {count(n, 'row')}: if those are a `head`, give all of them or none."
    if not recipes:
        yield "None even gives tables of its size, and its labels do not say which rows or columns it used."
        return
    preparations = {preparation for preparation, _ in recipes}
    tried = {
        "centred or not": len({scaling.center for _, scaling in recipes}) > 1,
        "scaled in several ways": len({scaling.scale for _, scaling in recipes}) > 2,
        "logged": any(p.pseudocount is not None for p in preparations),
        "clipped": any(p.clip for p in preparations),
        "transposed": any(p.transposed for p in preparations),
        "without some rows": any(p.dropped_rows for p in preparations),
        "with other columns": any(p.dropped_columns or p.top or p.extra for p in preparations),
        "with missing cells dropped or filled": any(p.missing for p in preparations),
    }
    ways = listing((way for way, done in tried.items() if done), quote=False, most=len(tried))
    yield f"Ruled out: {count(len(recipes), 'preparation')} of the data ({ways}), in every convention and order."
    if search.out_of_time and not search.thorough:
        yield "Rarer combinations were left untried, for time: --thorough, or thorough=True, tries many more."
    elif search.bits < _FEW_BITS:
        yield f"{name} has too few digits to tell a rarer recipe from a coincidence: save it with more."


def _nearest(name: str, search: Search) -> Iterator[str]:
    fit = search.closest()
    worst = {} if fit is None else fit.error.worst
    wrong = [cell for cell in worst.values() if not cell.ok]
    right = [quantity for quantity, cell in worst.items() if cell.ok]
    if fit is None or not wrong:
        return
    cell = _labelled(max(wrong, key=lambda cell: cell.excess), fit, search)
    yield f"The nearest recipe {sentence(steps(fit, search.data))}."
    if right:
        checked = "" if fit.proof.side is fit.layout.side else f"first {fit.proof.side.width} "
        yield f"It gives {name}'s {checked}{listing(right, quote=False)}, but not its {cell}."
        otherwise = "Look for a step after the PCA, such as an edit, a sort or a rescaling."
    else:
        yield f"It misses {name}'s {cell}."
        otherwise = f"{name} may come from other data, or from a step that the audit does not know."
    yield slip(name, fit.proof) or otherwise


def _labelled(cell: Cell, fit: Fit, search: Search) -> Cell:
    """The proof goes by position; the reader wants the name."""
    if cell.label is None or not cell.label.isdecimal():
        return cell
    sheet = search.data.sheet(fit.layout.transposed)
    names, positions = (sheet.rows, fit.rows) if cell.quantity == "scores" else (sheet.columns, fit.columns)
    position = positions[int(cell.label)]
    return replace(cell, label=str(names[position]) if position >= 0 else "the extra column")
