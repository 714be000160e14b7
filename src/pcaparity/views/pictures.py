"""A picture as SVG for a page, drawn once for a wide screen and once for a phone."""

import io
import re
import warnings

from matplotlib import style
from matplotlib.figure import Figure

from pcaparity.plot.fonts import MissingFontWarning
from pcaparity.plot.style import NarrowFigure
from pcaparity.views.document import Picture

# In inches. A phone 390 px wide shows the narrow drawing at full size, and so its smallest text at 11 px.
_WIDE, _NARROW, _EXTRA_ROW = (8.0, 4.3), (3.75, 3.5), 1.9
_DOTS_PER_INCH = 112  # of large point clouds, a little over a dot a pixel; everything else stays a vector


def svg(picture: Picture, number: int, *, narrow: bool) -> str:
    """Text stays text, so the browser draws it with the reader's fonts and can search it."""
    drawing = io.StringIO()
    # The salt keeps the ids of one drawing from clashing with another's, and the same from run to run.
    settings = {"svg.fonttype": "none", "svg.hashsalt": f"picture {number}, narrow: {narrow}"}
    with style.context(["default", settings]), warnings.catch_warnings():
        warnings.simplefilter("ignore", MissingFontWarning)
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = NarrowFigure(_NARROW, layout="constrained") if narrow else Figure(_WIDE, layout="constrained")
        if narrow:  # Equal scales move the ticks after the layout is made, and the last one's label needs room.
            figure.set_layout_engine("constrained", rect=(0, 0, 0.975, 1))
        picture.draw(figure.add_subplot())
        rows = max(grid.nrows for ax in figure.axes if (grid := ax.get_gridspec()))
        figure.set_figheight(figure.get_figheight() + _EXTRA_ROW * (rows - 1))
        for ax in figure.axes:
            for text in (ax.title, ax.xaxis.label, ax.yaxis.label):
                text.set_wrap(narrow and text.get_parse_math())  # Wrapping would read a user's label as mathematics.
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(drawing, format="svg", dpi=_DOTS_PER_INCH, metadata=no_metadata)
    return _for_a_page(drawing.getvalue())


def _for_a_page(svg: str) -> str:
    """Without what only a file of its own needs: the prologue, namespaces, and group ids that would repeat."""
    opening, rest = svg[svg.index("<svg") :].split(">", 1)
    return re.sub(r' xmlns\S*="[^"]*"', "", opening) + ">" + re.sub(r'<g id="[^"]*"', "<g", rest)
