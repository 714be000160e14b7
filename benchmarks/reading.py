"""Time `read_table`, and show that `prcomp(scan_table(...))` needs no more memory for ten times the rows.

python benchmarks/reading.py speed
python benchmarks/reading.py memory [--rows 500000] [--format csv]
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from timing import best_time, print_header, print_machine, print_row

import pcaparity as pp
from pcaparity.io.writer import write_table
from pcaparity.text import byte_size

VARIABLES = 20

# In a process of its own. VmHWM is Linux's record of its peak resident memory.
STREAMED = """
import sys, time, pathlib, pcaparity as pp
prcomp, scan_table = pp.prcomp, pp.scan_table
start = time.perf_counter()
fit = prcomp(scan_table(sys.argv[1]), scale=True)
assert sum(len(block) for block in fit.score_blocks()) == fit.n_obs
status = pathlib.Path("/proc/self/status").read_text()
print(fit.n_obs, time.perf_counter() - start, status.split("VmHWM:")[1].split()[0])
"""


def blocks(rows: int, variables: int, step: int = 100_000) -> Iterator[pd.DataFrame]:
    rng = np.random.default_rng(0)
    for start in range(0, rows, step):
        names = [f"s{i}" for i in range(start, min(start + step, rows))]
        yield pd.DataFrame(rng.normal(size=(len(names), variables)), index=names).add_prefix("v")


def save(path: Path, rows: int, variables: int) -> None:
    if path.suffix == ".csv":
        write_table(path, blocks(rows, variables))
        return
    with parquet.ParquetWriter(path, pa.Schema.from_pandas(next(blocks(1, variables)))) as file:
        for block in blocks(rows, variables):
            file.write_table(pa.Table.from_pandas(block))


def speed(folder: Path) -> None:
    exact = partial(pd.read_csv, index_col=0, float_precision="round_trip")
    print_header("Shape", "CSV size", "read_table", "pandas, exact floats", "read_table, Parquet")
    for shape in [(50, 4), (200_000, 50), (20_000, 200), (200, 20_000)]:
        text, binary = folder / "t.csv", folder / "t.parquet"
        save(text, *shape)
        save(binary, *shape)
        calls = [partial(pp.read_table, text), partial(exact, text), partial(pp.read_table, binary)]
        times = [f"{best_time(call, repeats=3):.3f} s" for call in calls]
        print_row("{:,} × {:,}".format(*shape), byte_size(text.stat().st_size), *times)


def memory(path: Path, rows: int) -> None:
    for n in (rows, 10 * rows):
        save(path, n, VARIABLES)
        run = subprocess.run([sys.executable, "-c", STREAMED, path], check=True, stdout=subprocess.PIPE, text=True)
        read, seconds, peak = map(float, run.stdout.split())
        print(
            f"{read:>10,.0f} × {VARIABLES}, {byte_size(path.stat().st_size)} of {path.suffix[1:]}: "
            f"fit and scores in {seconds:.1f} s, peak memory {byte_size(1024 * peak)}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["speed", "memory"])
    parser.add_argument("--rows", type=int, default=500_000)
    parser.add_argument("--format", choices=["csv", "parquet"], default="csv")
    arguments = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.what == "speed":
            speed(Path(scratch))
        else:
            memory(Path(scratch) / f"t.{arguments.format}", arguments.rows)
