"""The tables in printed text, whatever printed them. What they mean is not asked here."""

import re
from dataclasses import dataclass, field, replace

import pandas as pd

from pcaparity.errors import InputError, TooLargeError
from pcaparity.io.results.loose.names import COMPONENT_WORD, component_number, names_components, quantity_mentioned
from pcaparity.io.results.printed.block import PrintedBlock
from pcaparity.io.results.printed.brackets import split_at_brackets
from pcaparity.io.results.printed.columns import aligned, counted, unheaded
from pcaparity.io.results.printed.lines import PROMPT, Line, without_margins

POSITION = re.compile(r"\s*\[(\d+)\]\s")
# PC1 (36.2%), Dim 2: 19% variance, Component 1 explains 73.0% of the variance
SHARE = re.compile(rf"(?i)(?<![a-z])(?:{COMPONENT_WORD}|f)[ _.-]?(\d+)\b[^\d%\n]{{1,40}}?(\d*\.?\d+) ?%")

_DECORATION = re.compile(r"[\s|+:=─━-]*[=─━-]{3}[\s|+:=─━-]*|(?:\s*<\w+>)+\s*")  # a rule, or the columns' types
_SIZE_BEFORE = re.compile(
    r"(?:A (?:tibble|matrix|data\.\w+):|shape:|\(n x k\) =|DataFrame with) "
    r"\(?([\d,]*\d)(?:(?: [x×]|,| rows and) (\d+))?"
)
_SIZE_AFTER = re.compile(r"\s*\[?(\d+) rows [x×] (\d+) columns\]?\s*")
_OMITTED = re.compile(r"max\.print.*omitted (\d+) (row|entr)")
_HIDDEN_COMPONENT = re.compile(rf"(?i)(?<!\S)(?:{COMPONENT_WORD})\d+ <dbl>")
_FOOTNOTE = re.compile(r"(?<!\S)([⁰¹²³⁴⁵⁶⁷⁸⁹]+)\u200b?([^\s,]+)")
_SERIES_END = re.compile(r"\s*(?:Name: (?P<name>.*?), )?(?:Length: (?P<length>\d+), )?dtype: (?P<type>\w+)\s*")
# MATLAB and Octave: a factor for the whole table, as 1.0e+03 * or as 10³ ×, and the titles of a wide table's panels.
_FACTOR = re.compile(r"\s*(?:1\.?0*[eE]([+-]?\d{1,3})\s*\*|10\^?([+-]?\d{1,3})\s*[×*])\s*")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_PANEL = re.compile(r"\s*Columns? (\d+)(?: (?:through|and) \d+)?:?\s*")
MOST_TABLES = 100  # a session's whole log, in which nothing says which fit is meant
_MOST_WORDS_OF_A_LABEL = 6  # a line with more words than these, and than numbers, is prose


def blocks_in(text: str, origin: str) -> list[PrintedBlock]:
    scanner = _Scanner(origin)
    for first, before, array in split_at_brackets(without_margins(text), origin):
        for number, line in enumerate(before.split("\n"), first):
            scanner.read(Line(number, line))
        scanner.end_panel()
        if array:
            scanner.add(array)
    blocks = (block.without_gaps() for block in scanner.blocks)
    return [block for block in blocks if not block.cells.empty]


@dataclass
class _Scanner:
    """A panel is a run of rows under one heading. A table that is wider than the console is printed as several."""

    origin: str
    blocks: list[PrintedBlock] = field(default_factory=list)
    caption: list[Line] = field(default_factory=list)
    rows: list[Line] = field(default_factory=list)
    shares: dict[str, str] = field(default_factory=dict)
    factor: float = 1.0  # of the next panel
    first_column: int = 1  # of the next panel

    def read(self, line: Line) -> None:
        if self.rows and line.text.strip() == "---":  # how data.table marks a gap
            line = Line(line.number, "...")
        if _DECORATION.fullmatch(line.text):
            return
        own = re.sub("(?i)cum.*", "", line.text) if "%" in line.text else ""  # without a running total
        if factor := _FACTOR.fullmatch(line.text.translate(_SUPERSCRIPTS)):
            self.end_panel()
            self.factor = float(f"1e{factor[1] or factor[2]}")
        elif panel := _PANEL.fullmatch(line.text):
            self.end_panel()
            self.first_column = int(panel[1])
        elif (shares := SHARE.findall(own)) and not re.search(r"\d\.\d|\d ?%", SHARE.sub("", own)):
            self._add_shares(line, shares)
        elif not PROMPT.match(line.text) and self._is_row(line):
            if self.rows and bool(POSITION.match(line.text)) != bool(POSITION.match(self.rows[0].text)):
                self.end_panel()
            self.rows.append(line)
            while self.caption and _continues_list(self.caption[-1], self.rows[0]):
                self.rows.insert(0, self.caption.pop())
        else:
            self.end_panel()
            if line.tokens and not self._amends_last_block(line.text):
                self.caption.append(line)

    def add(self, block: PrintedBlock) -> None:
        if len(self.blocks) >= MOST_TABLES:
            raise TooLargeError(f"{self.origin} has more than {MOST_TABLES} tables. Copy only those of the PCA.")
        caption = tuple(line.text.strip() for line in self.caption)
        block, first_column = replace(block, factor=self.factor), self.first_column
        self.caption, self.factor, self.first_column = [], 1.0, 1
        if size := _SIZE_BEFORE.search("\n".join(caption[-3:])):
            lengths = int(size[1].replace(",", "")), int(size[2]) if size[2] else None
            block = replace(block, lengths=lengths if size[2] or len(block.cells) > 1 else lengths[::-1])
        if caption and caption[-1].startswith(("┌", "Series:")):  # Polars
            block = replace(block, drops_zeros=True, dtype="float32" if "f32" in caption[-1] else "")
        if first_column > 1:
            self._widen_last_block(block, first_column)
        elif self.blocks and _is_footer(caption, self.blocks[-1]) and (joined := _continued(self.blocks[-1], block)):
            self.blocks[-1:] = joined
        else:
            self.blocks.append(replace(block, caption=caption))

    def end_panel(self) -> None:
        rows, self.rows = self.rows, []
        if not rows:
            return
        if POSITION.match(rows[0].text):
            self._add_vectors(rows)
        elif (cells := self._headed(rows)) is not None:
            self.add(PrintedBlock(rows[0].number, cells))
        elif (
            self.caption and _names_columns(self.caption[-1], least=2) and rows[0].number == self.caption[-1].number + 1
        ):
            raise self._unreadable(min(rows, key=lambda row: row.figures), "a number under each heading")
        elif (cells := _without_heading(rows)) is not None:
            self.add(PrintedBlock(rows[0].number, cells))
        else:  # Lines that have nothing to do with each other.
            for row in rows:
                if (cells := unheaded([row])) is not None:
                    self.add(PrintedBlock(row.number, cells))

    def _widen_last_block(self, panel: PrintedBlock, first_column: int) -> None:
        if not self.blocks or self.blocks[-1].cells.shape != (len(panel.cells), first_column - 1):
            raise InputError(
                f"{self.origin}, line {panel.line}: these are columns from {first_column} on, and the same rows of "
                "the earlier columns are not above them. Copy the whole table."
            )
        cells = pd.concat([self.blocks[-1].cells, panel.cells], axis=1, ignore_index=True)
        self.blocks[-1] = replace(self.blocks[-1], cells=cells)

    def _is_row(self, line: Line) -> bool:
        tokens = line.tokens
        if not tokens:
            return False
        if POSITION.match(line.text):
            return all(token.is_number for token in tokens[1:])
        if all(token.is_gap for token in tokens):
            return bool(self.rows)
        if line.figures:
            words = sum(not token.is_number for token in tokens)
            is_sentence = words > max(_MOST_WORDS_OF_A_LABEL, line.figures) or (words > 2 and line.figures == 1)
            if not self.rows:
                return not is_sentence or self._is_under_heading(line)
            last = self.rows[-1]
            return not is_sentence or (line.figures, tokens[-1].is_number) == (last.figures, last.tokens[-1].is_number)
        if self.rows and _continues_list(line, self.rows[-1]):
            return True
        return self._is_under_heading(line) and self._is_row_without_figures(line)

    def _is_under_heading(self, line: Line) -> bool:
        above = self.rows[-1] if self.rows else self.caption[-1] if self.caption else None
        if above is None or not self.caption or line.number - above.number > 2:
            return False
        return _names_columns(self.caption[-1]) and not _names_columns(line) and "=" not in line.text

    def _is_row_without_figures(self, line: Line) -> bool:
        """A row of whole numbers, or one of small loadings that are all left blank."""
        heading = self.caption[-1].tokens
        if len(line.tokens) >= len(heading) and all(token.is_number for token in line.tokens[-len(heading) :]):
            return True
        has_blanks = len(self.caption) > 1 and "loadings" in self.caption[-2].text.lower()
        has_blanks |= len(self.caption) == 1 and bool(self.blocks) and (self.blocks[-1].cells == "").any(axis=None)
        is_label = line.tokens[-1].end < heading[0].start or (not heading[0].start and len(line.tokens) == 1)
        return has_blanks and is_label and line.text.strip()[-1] != ":"

    def _headed(self, rows: list[Line]) -> pd.DataFrame | None:
        """The rows under the last line of the caption, or under the one before where pandas names its index."""
        for depth, heading in enumerate(reversed(self.caption[-2:]), 1):
            if PROMPT.match(heading.text) or heading.text.rstrip().endswith((":", "=")) or "$" in heading.text:
                break
            cells = aligned(heading, rows)
            if cells is None and (_names_columns(heading) or (depth == 1 and self._may_head(heading, rows))):
                cells = counted(heading, rows)
                if (
                    cells is None
                    and len(rows) == 1
                    and len(heading.tokens) > rows[0].figures == len(rows[0].tokens) > 1
                ):
                    # Names with blanks in them cannot be told apart once their alignment is lost.
                    cells = pd.DataFrame([[token.text for token in rows[0].tokens]], columns=[""] * rows[0].figures)
            if cells is not None:
                del self.caption[-depth:]
                return cells
        return None

    def _may_head(self, heading: Line, rows: list[Line]) -> bool:
        """Words that are not aligned with the numbers, and are as many, may yet be a title or a command."""
        if len(self.caption) > 1 and _names_columns(self.caption[-2]) and len(heading.tokens) == 1:
            return False
        is_title = len(rows) == 1 and quantity_mentioned(heading.text) is not None
        return rows[0].number - heading.number <= 2 and not is_title and not re.search(r"\w[(\[]|=|<-", heading.text)

    def _add_vectors(self, rows: list[Line]) -> None:
        """R starts each line of a vector with the position of its first number."""
        vectors: list[tuple[int, list[str]]] = []
        for row in rows:
            position = POSITION.match(row.text)
            assert position is not None
            if position[1] == "1":
                vectors.append((row.number, []))
            expected = len(vectors[-1][1]) + 1 if vectors else 1
            if int(position[1]) != expected:
                raise self._unreadable(row, f"numbers from position [{expected}] on")
            vectors[-1][1].extend(token.text for token in row.tokens[1:])
        for number, cells in vectors:
            self.add(PrintedBlock(number, pd.DataFrame([cells], dtype=object)))

    def _add_shares(self, line: Line, shares: list[tuple[str, str]]) -> None:
        """All the axis titles of a paste make one table. Their line may also be the heading of another."""
        self.end_panel()
        if self.shares:
            self.blocks = [block for block in self.blocks if list(block.cells.index) != ["%"]]
        for number, share in shares:
            if float(self.shares.setdefault(f"PC{number}", share)) != float(share):
                raise InputError(f"{self.origin} gives two shares for PC{number}. Keep those of one fit.")
        self.blocks.append(
            PrintedBlock(line.number, pd.DataFrame(self.shares, index=["%"], dtype=object), drops_zeros=True)
        )
        self.caption.append(line)

    def _amends_last_block(self, text: str) -> bool:
        """Whether the line is a note on the size, the name or the type of the table above it."""
        if self.blocks and (_HIDDEN_COMPONENT.search(text) or _FOOTNOTE.search(text)):
            self.blocks[-1] = _with_tibble_footer(self.blocks[-1], text)
        if not self.blocks or self.caption:
            return False
        block = self.blocks[-1]
        if size := _SIZE_AFTER.fullmatch(text):
            block = replace(block, lengths=(int(size[1]), int(size[2])))
        elif omitted := _OMITTED.search(text):
            rows, columns = (shown + int(omitted[1]) for shown in block.cells.shape)
            block = replace(block, lengths=(rows, None) if omitted[2] == "row" else (None, columns))
        elif (series := _SERIES_END.fullmatch(text)) and block.cells.shape[1] == 1:
            cells = block.cells.set_axis([series["name"]], axis=1) if series["name"] else block.cells
            length = int(series["length"]) if series["length"] else None
            block = replace(block, cells=cells, lengths=(length, None), dtype=series["type"])
        else:
            return False
        self.blocks[-1] = block
        return True

    def _unreadable(self, line: Line, expected: str) -> InputError:
        return InputError(
            f"{self.origin}, line {line.number} should hold {expected}, but reads {line.text.strip()[:60]!r}. "
            "Copy the printout again as it is, or save the result to a file."
        )


def _names_columns(line: Line, least: int = 1) -> bool:
    """Whether it is a heading with components among its names."""
    is_heading = not line.figures and not line.tokens[-1].is_number and not PROMPT.match(line.text)
    names = [token.text for token in line.tokens]
    return is_heading and sum(component_number(name) is not None or name.startswith("[,") for name in names) >= least


def _with_tibble_footer(block: PrintedBlock, footer: str) -> PrintedBlock:
    """It gives headings like .fitt…² in full, and lists the columns that did not fit, which may be all components."""
    full = dict(_FOOTNOTE.findall(footer))
    cells = block.cells.rename(columns=lambda name: full.get(str(name).partition("…")[2], name))
    hides_components = block.is_aside or bool(_HIDDEN_COMPONENT.search(footer))
    return replace(block, cells=cells, is_aside=hides_components and not names_components(cells.columns))


def _continues_list(line: Line, row: Line) -> bool:
    """Whether a whole number belongs to the list beside it, as 'PC1: 2517' does above 'PC2: 497.5'."""
    labels = [re.sub(r"\d+", "", " ".join(token.text for token in each.tokens[:-1])) for each in (line, row)]
    are_alike = labels[0] == labels[1] and len(line.tokens) == len(row.tokens)
    is_heading = len(line.tokens) > 1 and not labels[0].strip()  # pandas' 0 1 above an index and a column
    return abs(line.number - row.number) == 1 and are_alike and line.tokens[-1].is_number and not is_heading


def _without_heading(rows: list[Line]) -> pd.DataFrame | None:
    """The first row is the heading after all if the others have labels and it has none: wavelengths, say."""
    if len(rows) > 1 and len(rows[0].tokens) < len(rows[1].tokens) and rows[0].tokens[0].is_number:
        return aligned(rows[0], rows[1:])
    return unheaded(rows)


def _is_footer(lines: tuple[str, ...], block: PrintedBlock) -> bool:
    """Whether the lines under a table only repeat its headings, as in a long data.table. No lines count too."""
    return all(word in block.cells.columns for line in lines for word in line.split())


def _continued(first: PrintedBlock, second: PrintedBlock) -> list[PrintedBlock]:
    """What the two come to if the second has further columns of the first, and otherwise nothing."""
    left, right = first.cells, second.cells
    if isinstance(left.columns, pd.RangeIndex) or isinstance(right.columns, pd.RangeIndex):
        return []
    repeated = set(left.columns) & set(right.columns) - {""}
    # FactoMineR repeats ctr and cos2 beside each component, but no table repeats a component or its first column.
    if left.columns[0] in repeated or any(component_number(name) is not None for name in repeated):
        return []
    if not left.index[: len(right)].equals(right.index):
        return []
    if len(right) < len(left):
        return [first, replace(second, is_aside=True)]
    cells = pd.concat([left.reset_index(drop=True), right.reset_index(drop=True)], axis=1)
    return [replace(first, cells=cells.set_axis(left.index))]
