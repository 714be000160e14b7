"""How often the reader's checks fire on ordinary tables, and how often they find what was planted.

    python benchmarks/table_checks.py [TABLES_OF_EACH_KIND] [FOLDER_OF_REAL_CSV_FILES]

docs/input-files.md says which real tables were used.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

import pcaparity as pp
from pcaparity.io.formats import delimited
from pcaparity.io.tables import summary_check

KINDS = {
    "measurements": lambda g, n, p: (g.normal(5, 1, (n, p)) * 10.0 ** g.integers(0, 3, p)).round(g.integers(1, 4)),
    "correlated": lambda g, n, p: (g.normal(10, 2, (n, 1)) + g.normal(0, 0.3, (n, p))).round(g.integers(1, 3)),
    "heavy tails": lambda g, n, p: g.lognormal(2, 2, (n, p)).round(2),
    "large counts": lambda g, n, p: g.poisson(g.lognormal(5, 1, p), (n, p)),
    "small counts": lambda g, n, p: g.poisson(g.uniform(0.2, 5, p), (n, p)),
    "uneven counts": lambda g, n, p: g.poisson(g.lognormal(0, 2, (n, 1)) * g.uniform(0.5, 2, p)),
    "ratings": lambda g, n, p: (g.normal(3, 0.8, (n, 1)) + g.normal(0, 0.8, (n, p))).round().clip(1, 5).astype(int),
}


def outcome(path, read=pp.read_table, **options):
    """The table, or the error's message."""
    try:
        return read(path, **options)
    except pp.InputError as error:
        return str(error)


def refused(path, **options):
    return "summarise" in str(found) if isinstance(found := outcome(path, **options), str) else False


def streamed(path):
    """In blocks of a few dozen rows, of which few are held."""
    usual = delimited.BLOCK_CHARACTERS, summary_check.HELD_ROWS
    delimited.BLOCK_CHARACTERS, summary_check.HELD_ROWS = 2000, 15
    try:
        return list(pp.scan_table(path))
    finally:
        delimited.BLOCK_CHARACTERS, summary_check.HELD_ROWS = usual


def trial(table, path):
    """What happens to a table of numbers as it is, without its header, and with summaries or years added."""
    found = {}
    table.to_csv(path)
    found["false summary"], found["false, streamed"] = refused(path), refused(path, read=streamed)
    table.to_csv(path, header=False, index=False)
    read = outcome(path, keep_summary_rows=True)
    found["needless question"] = isinstance(read, str) and "column names" in read
    found["lost first row"] = not isinstance(read, str) and len(read) < len(table)
    table.set_axis(np.cumsum([1950, *(1 + np.arange(1, table.shape[1]) ** 2 % 3)]), axis=1).to_csv(path, index=False)
    read = outcome(path, keep_summary_rows=True)
    found["years seen"] = isinstance(read, str) or len(read) == len(table)
    middle = len(table) // 2
    pd.concat([table[:middle], table.agg(["sum"]).round(6), table[middle:]]).to_csv(path)
    found["total found"] = refused(path)
    pd.concat([table, table.agg(["mean", "std"]).round(2)]).to_csv(path)
    found["mean, sd found"] = refused(path)
    return found


def main(each="60", real=None):
    rng, tallies = np.random.default_rng(0), defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for kind, draw in KINDS.items():
            for _ in range(int(each)):
                n, p = rng.choice([5, 8, 12, 30, 100, 300]), rng.choice([2, 3, 4, 6, 10, 25])
                table = pd.DataFrame(draw(rng, n, p)).add_prefix("v").add_prefix("r", axis=0)
                tallies[kind].update(trial(table, path) | {"tables": 1})
        for file in sorted(Path(real).glob("*.csv")) if real else ():
            table = outcome(file, na="omit", keep_summary_rows=True)
            if isinstance(table, str) or len(table) < 5 or table.shape[1] < 2:
                continue
            found = trial(table.reset_index(drop=True).add_prefix("r", axis=0).add_prefix("v").iloc[:3000, :60], path)
            found["transpose hint"] = "look like genes" in table.attrs["statement"]
            tallies["real"].update(found | {"tables": 1})
            alarms = ("false summary", "needless question", "lost first row", "transpose hint")
            if raised := [alarm for alarm in alarms if found[alarm]]:
                print(file.name, *raised, sep="; ")
    print(pd.DataFrame(tallies).T.fillna(0).astype(int).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
