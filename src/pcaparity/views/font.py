"""The Chinese, Japanese and Korean characters of a page, as a font that travels inside it."""

import base64
import io
import re

_CJK = re.compile("[\u2e80-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
_MOST_CHARACTERS = 4000  # about 1 MB


def font_face(page: str) -> str:
    """A CSS rule for readers who have no such font and would see boxes. Empty if the page needs none."""
    characters = "".join(dict.fromkeys(_CJK.findall(page)))[:_MOST_CHARACTERS]
    if not characters:
        return ""
    from fontTools import subset

    from pcaparity.plot.style import cjk_font

    options = subset.Options(flavor="woff", hinting=False)
    options.drop_tables += ["GSUB", "GPOS", "BASE", "VORG", "vhea", "vmtx"]
    subsetter, data = subset.Subsetter(options), io.BytesIO()
    subsetter.populate(text=characters)
    with subset.load_font(cjk_font(), options, dontLoadGlyphNames=True) as font:
        subsetter.subset(font)
        subset.save_font(font, data, options)
    encoded = base64.b64encode(data.getvalue()).decode()
    return f'@font-face {{ font-family: "Report CJK"; src: url(data:font/woff;base64,{encoded}); }}\n'
