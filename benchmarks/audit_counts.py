"""The whole `pcaparity audit` command on single-cell counts, beside one ARPACK fit of the prepared matrix.

    python benchmarks/audit_counts.py [CELLS]        30,000 by default; needs scanpy

It simulates a 10x folder of 12,000 genes, and two results of 1,500 genes and 20 components: scanpy's own, and one by
Seurat's formulas with ARPACK. It prints the audit's headline, its time and its peak memory.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from scipy import sparse
from scipy.sparse.linalg import svds

GENES, CHOSEN, COMPONENTS, TYPES, BLOCK = 12_000, 1_500, 20, 24, 2_000


def counts(cells, rng):
    means = np.exp(rng.normal(-3.4, 1.5, GENES) + rng.normal(size=(TYPES, GENES)) * rng.gamma(1, 0.3, GENES))
    blocks = []
    for _ in range(cells // BLOCK):
        rates = means[rng.integers(TYPES, size=BLOCK)] * rng.lognormal(0, 0.3, (BLOCK, 1))
        blocks.append(sparse.csr_matrix(rng.poisson(rates).astype(np.float32)))
    return sparse.vstack(blocks, format="csr")


def write_10x(adata, folder):
    folder.mkdir()
    cells = adata.X.tocoo()
    with (folder / "matrix.mtx").open("wb") as file:
        file.write(f"%%MatrixMarket matrix coordinate integer general\n{GENES} {adata.n_obs} {cells.nnz}\n".encode())
        entries = pa.table({"gene": cells.col + 1, "cell": cells.row + 1, "count": cells.data.astype(np.int32)})
        csv.write_csv(entries, file, csv.WriteOptions(include_header=False, delimiter=" "))
    (folder / "genes.tsv").write_text("".join(f"{name}\t{name}\n" for name in adata.var_names))
    (folder / "barcodes.tsv").write_text("".join(f"{name}\n" for name in adata.obs_names))


def write_by_seurats_formulas(adata, folder):
    """Returns the time of its ARPACK fit."""
    x = sparse.csr_array(adata.X, dtype=float)
    x = (x * (1e4 / x.sum(axis=1))[:, None]).tocsr().log1p()
    dispersion = (x**2).mean(axis=0) / np.maximum(x.mean(axis=0), 0.02)
    rare = np.flatnonzero(((x > 0).sum(axis=0) > 30) & (x.mean(axis=0) < 0.02))[: CHOSEN // 3]  # These reach the cap.
    dispersion[rare] = np.inf
    genes = np.sort(np.argsort(-dispersion)[:CHOSEN])
    z = x[:, genes].toarray()
    z -= z.mean(axis=0)
    z /= z.std(axis=0, ddof=1)
    start = time.perf_counter()
    u, d, vt = svds(z.clip(max=10, out=z), COMPONENTS, random_state=0)
    seconds = time.perf_counter() - start
    folder.mkdir()
    names = [f"PC{i + 1}" for i in range(COMPONENTS)]
    pd.Series(d[::-1] / np.sqrt(len(z) - 1), names).to_csv(folder / "sdev.csv")
    pd.DataFrame((u * d)[:, ::-1], adata.obs_names, names).to_csv(folder / "scores.csv")
    pd.DataFrame(vt[::-1].T, adata.var_names[genes], names).to_csv(folder / "loadings.csv")
    return seconds


def write_inputs(cells, folder):
    import scanpy as sc

    adata = sc.AnnData(counts(cells, np.random.default_rng(0)))
    adata.obs_names, adata.var_names = [f"cell{i}" for i in range(cells)], [f"gene{j}" for j in range(GENES)]
    write_10x(adata, folder / "counts")
    entries, seconds = adata.X.nnz, write_by_seurats_formulas(adata, folder / "a")
    sc.pp.normalize_total(adata, target_sum=1e4)
    sc.pp.log1p(adata)
    sc.pp.highly_variable_genes(adata, n_top_genes=CHOSEN, subset=True)
    sc.pp.scale(adata, max_value=10)
    sc.pp.pca(adata, COMPONENTS)
    adata.X = None
    adata.write_h5ad(folder / "b.h5ad")
    return entries, seconds


def main(cells):
    with tempfile.TemporaryDirectory() as scratch:
        with ProcessPoolExecutor(1) as pool:  # so that this process stays small, since the command is forked from it
            entries, arpack = pool.submit(write_inputs, cells, Path(scratch)).result()
        command = [sys.executable, "-m", "pcaparity", "audit", "counts", "a", "b.h5ad"]
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE, text=True) as audit:
            output = audit.stdout.read()
            usage = os.wait4(audit.pid, 0)[2]
        seconds = time.perf_counter() - start
    print(output.partition("\n")[0])
    print(f"{cells:,} × {GENES:,}, {entries:,} counts: {seconds:.1f} s and {usage.ru_maxrss / 1e6:.2f} GB")
    print(f"One ARPACK fit takes {arpack:.2f} s, so the audit takes {seconds / arpack:.1f} of them")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 30_000)
