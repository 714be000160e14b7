"""What can be said of a result that no recipe reproduces: what was ruled out, and how the nearest recipe fails."""

from collections.abc import Iterator
from dataclasses import replace

from pcaparity.auditing.explain.evidence import Searched
from pcaparity.auditing.explain.headlines import subjects
from pcaparity.auditing.explain.mistakes import mistakes
from pcaparity.auditing.explain.wording import sentence, whole_recipe
from pcaparity.auditing.search.search import Search
from pcaparity.comparison.outcome import Cell
from pcaparity.steps.prepared import ADDED, Prepared
from pcaparity.text import listing

_FEW_BITS = 30  # With fewer, the search stops for lack of digits before it runs out of recipes.


def unexplained(side: Searched) -> str:
    opening = f"No recipe (a way to prepare the data and report its PCA) that the audit tried gives {side.name}."
    return " ".join([opening, *_nearest(side.name, side.search), *_ruled_out(side.name, side.search)])


def _ruled_out(name: str, search: Search) -> Iterator[str]:
    if not search.failed:
        yield "None even gives tables of its size, and its labels do not say which rows or columns it used."
        return
    varied = dict.fromkeys(["centering", "scaling", *(s.cause for t in search.failed for s in t.candidate.steps)])
    yield f"The audit varied {subjects(varied)}."
    if search.out_of_time and not search.budget.is_thorough:
        yield "It stopped before the rarer combinations: --thorough (thorough=True in Python) tries many more."
    elif search.bits < _FEW_BITS:
        yield f"{name} has too few digits to tell a rarer recipe from a coincidence: save it with more."


def _nearest(name: str, search: Search) -> Iterator[str]:
    solution = search.closest()
    worst = {} if solution is None else solution.error.worst
    wrong = [cell for cell in worst.values() if not cell.ok]
    right = [quantity for quantity, cell in worst.items() if cell.ok]
    if solution is None or not wrong:
        return
    cell = _labelled(max(wrong, key=lambda cell: cell.excess), solution.table)
    yield f"The nearest recipe {sentence(whole_recipe(solution))}."
    if right:
        checked = "" if solution.proof.side is solution.side else f"first {solution.proof.side.width} "
        yield f"It gives {name}'s {checked}{listing(right, quote=False)}, but not its {cell}."
        otherwise = "Look for a step after the PCA, such as an edit, a sort or a rescaling."
    else:
        yield f"It does not give {name}'s {cell}."
        otherwise = f"{name} may come from other data, or from a step that the audit does not know."
    yield next(mistakes(name, solution.proof), otherwise)


def _labelled(cell: Cell, x: Prepared) -> Cell:
    """The proof goes by position; the reader wants the name."""
    if cell.label is None or not cell.label.isdecimal():
        return cell
    names, positions = (x.row_names, x.rows) if cell.quantity == "scores" else (x.column_names, x.columns)
    position = positions[int(cell.label)]
    return replace(cell, label="the extra column" if position == ADDED else str(names[position]))
