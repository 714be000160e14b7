"""A document as one HTML file that needs no network."""

import io
import re
import warnings
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from pcaparity.text import printable
from pcaparity.version import __version__
from pcaparity.views.document import Document, Picture

_WIDTH_INCHES, _HEIGHT_INCHES, _EXTRA_ROW_INCHES = 8.0, 4.3, 1.7
_DOTS_PER_INCH = 130  # of point clouds; everything else stays a vector
_CODE = re.compile(r"(?<!\S)(?:`([^`\n]{1,60})`|--[a-z][a-z0-9-]*)")


def render(document: Document) -> str:
    """The whole page: verdict, blocks in their order, provenance."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters.update(kind=lambda block: type(block).__name__, prose=_prose, svg=_svg)
    style = Markup((files(__package__) / "templates" / "report.css").read_text(encoding="utf-8"))
    return environment.get_template("report.html").render(document=document, style=style, version=__version__)


def _prose(text: str) -> Markup:
    """Escaped, with `commands` and --options set as code."""
    return Markup(_CODE.sub(lambda found: f"<code>{found[1] or found[0]}</code>", str(escape(printable(text)))))


def _svg(picture: Picture, number: int) -> Markup:
    """Text stays text, so the browser draws it with the reader's fonts and can search it."""
    from matplotlib import style
    from matplotlib.figure import Figure

    from pcaparity.plot.fonts import MissingFontWarning

    drawing = io.StringIO()
    # The salt keeps the ids of one picture from clashing with another's, and the same from run to run.
    settings = {"svg.fonttype": "none", "svg.hashsalt": f"picture {number}"}
    with style.context(["default", settings]), warnings.catch_warnings():
        warnings.simplefilter("ignore", MissingFontWarning)
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(_WIDTH_INCHES, _HEIGHT_INCHES), layout="constrained")
        picture.draw(figure.add_subplot())
        rows = max(grid.nrows for ax in figure.axes if (grid := ax.get_gridspec()))
        figure.set_figheight(_HEIGHT_INCHES + _EXTRA_ROW_INCHES * (rows - 1))
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(drawing, format="svg", dpi=_DOTS_PER_INCH, metadata=no_metadata)
    return Markup(_for_a_page(drawing.getvalue()))


def _for_a_page(svg: str) -> str:
    """Without what only a file of its own needs: the prologue, namespaces, and group ids that would repeat."""
    opening, rest = svg[svg.index("<svg") :].split(">", 1)
    return re.sub(r' xmlns\S*="[^"]*"', "", opening) + ">" + re.sub(r'<g id="[^"]*"', "<g", rest)
