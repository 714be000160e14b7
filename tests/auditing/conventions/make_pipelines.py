"""Saves in pipelines/ what scanpy makes of the cells that make_pipelines.R simulated. Run it in this folder."""

import pandas as pd
import scanpy as sc

RUNS = {
    "scanpy": (None, None),
    "scanpy-scaled": (None, {}),
    "scanpy-1e4": (1e4, None),
    "scanpy-1e4-scaled": (1e4, {}),
    "scanpy-tutorial": (1e4, {"max_value": 10}),
}

for name, (total, scaling) in RUNS.items():
    cells = sc.AnnData(pd.read_csv("pipelines/cells.csv.gz", index_col=0).astype("float32"))
    sc.pp.normalize_total(cells, target_sum=total)
    sc.pp.log1p(cells)
    sc.pp.highly_variable_genes(cells, n_top_genes=30)
    if scaling is not None:
        sc.pp.scale(cells, **scaling)
    sc.pp.pca(cells, n_comps=3)
    cells.X, cells.var = None, cells.var[["highly_variable"]]
    cells.write(f"pipelines/{name}.h5ad")
