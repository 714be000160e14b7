"""Data in the containers that the real packages wrote; make_objects.R made R's."""

import gzip
import json
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse
from typer.testing import CliRunner

import pcaparity as pp
from pcaparity.cli import app
from pcaparity.errors import OutputError, TooLargeError
from pcaparity.io.options import TableOptions
from pcaparity.io.tables.table import load_table
from pcaparity.stats.table import SparseTable, as_table

SAVED = Path(__file__).parent / "saved"
COUNTS = pd.read_csv(SAVED / "counts.csv.gz", index_col=0).T.astype(float)
GROUP = ["x", "y"] * 15
SPARSE = ["seurat4", "seurat5", "seurat5-split", "sce", "sce-from-seurat"]
DENSE = ["dgelist", "summarized", "deseq", "eset"]


def frame(data, **options):
    return as_table(pp.read_table(data, **options)).frame()


def run(*words):
    return CliRunner().invoke(app, [*map(str, words)])


def cells(**layers):
    obs = pd.DataFrame({"group": pd.Categorical(GROUP)}, COUNTS.index)
    return anndata.AnnData(sparse.csr_matrix(np.log1p(COUNTS)), obs, pd.DataFrame(index=COUNTS.columns), layers=layers)


def write_10x(folder, prefix="", kinds=("Gene Expression",) * 40, symbols=COUNTS.columns):
    with gzip.open(folder / f"{prefix}matrix.mtx.gz", "wb") as file:
        io.mmwrite(file, sparse.coo_array(COUNTS.T.to_numpy(int)))
    features = pd.DataFrame({"id": "ENSG" + COUNTS.columns, "symbol": symbols, "kind": kinds})
    features.to_csv(folder / f"{prefix}features.tsv.gz", sep="\t", header=False, index=False)
    (folder / f"{prefix}barcodes.tsv").write_text("\n".join(COUNTS.index))
    return folder


@pytest.mark.parametrize("name", [*SPARSE, *DENSE, "dgc", "dgt", "dgr"])
@pytest.mark.parametrize("transpose", [None, True])
def test_the_counts_come_with_samples_in_rows(name, transpose):
    table = pp.read_table(SAVED / f"{name}.rds", transpose=transpose)
    assert isinstance(table, pd.DataFrame if name in DENSE else SparseTable)
    pd.testing.assert_frame_equal(as_table(table).frame(), COUNTS)


@pytest.mark.parametrize("name", [*SPARSE, *DENSE])
def test_annotations(name):
    labels = load_table(SAVED / f"{name}.rds", TableOptions(), labels=["group"]).labels
    assert labels["group"].to_dict() == dict(zip(COUNTS.index, GROUP, strict=True))


@pytest.mark.parametrize("name", ["seurat4", "seurat5", "seurat5-split"])
def test_the_layers_of_seurat(name):
    path = SAVED / f"{name}.rds"
    assert "Took the layer 'RNA/counts' of the Seurat object" in pp.read_table(path).attrs["statement"]
    normalised = np.log1p(1e4 * COUNTS.div(COUNTS.sum(axis=1), axis=0))
    pd.testing.assert_frame_equal(frame(path, layer="data"), normalised)
    assert pp.compare(pp.prcomp(pp.read_table(path, layer="RNA/scale.data")), path, rtol=1e-4).ok
    with pytest.raises(pp.InputError, match=r"has no 'typo'. Its layers are 'RNA/counts', 'RNA/data'"):
        pp.read_table(path, layer="typo")


def test_one_part_of_a_split_assay_has_its_own_cells():
    table = load_table(SAVED / "seurat5-split.rds", TableOptions(layer="counts.y"))
    pd.testing.assert_frame_equal(as_table(table.data).frame(), COUNTS[1::2])
    assert set(table.labels["group"]) == {"y"}


def test_a_bare_matrix_may_lie_the_other_way():
    assert "give transpose=False" in pp.read_table(SAVED / "dgc.rds").attrs["statement"]
    pd.testing.assert_frame_equal(frame(SAVED / "dgc.rds", transpose=False), COUNTS.T)
    pd.testing.assert_frame_equal(frame(SAVED / "dge.rds"), COUNTS.T)


def test_a_table_of_a_workspace():
    with pytest.raises(pp.InputError, match=r"several tables: 'D' and 'counts'.*layer='D'"):
        pp.read_table(SAVED / "two-fits.RData")
    assert frame(SAVED / "two-fits.RData", layer="D").shape == (24, 5)


@pytest.mark.parametrize(
    "options",
    [{"log2": True, "top": 7}, {"columns": ["g9", "g2"]}, {"exclude": "g1", "drop_constant": True}],
    ids=str,
)
@pytest.mark.parametrize("name", ["dgc", "deseq"])
def test_options_act_as_on_a_table(name, options):
    expected = pp.read_table(SAVED / "counts.csv.gz", transpose=True, **options)
    pd.testing.assert_frame_equal(frame(SAVED / f"{name}.rds", **options), expected)


def test_constant_columns_and_gaps_in_sparse_data(tmp_path):
    values = np.array([[0.1, 0, 1, 0], [0.1, 0, 0, 2], [0.1, 0, 3, 5]])
    sparse.save_npz(path := tmp_path / "x.npz", sparse.csc_array(values))
    assert list(pp.read_table(path, drop_constant=True).columns) == ["V3", "V4"]
    values[1, 3] = np.nan
    sparse.save_npz(path, sparse.coo_array(values))
    with pytest.raises(pp.InputError, match="row 2 is the first row with missing cells"):
        pp.read_table(path)
    np.testing.assert_array_equal(frame(path, na="omit"), values[[0, 2]])


@pytest.mark.parametrize(
    ("file", "option"),
    [
        ("dgc.rds", {"layer": "x"}),
        ("X.csv.gz", {"layer": "x"}),
        ("dge.rds", {"layer": "x"}),
        ("sce.rds", {"header": False}),
    ],
)
def test_an_option_is_never_ignored(file, option):
    with pytest.raises(pp.InputError, match=f"Leave out {next(iter(option))}="):
        pp.read_table(SAVED / file, **option)


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("where", ["counts", "umi", "raw"])
def test_the_raw_counts_of_an_anndata(where, saved, tmp_path):
    data = cells(scaled=COUNTS.to_numpy() - 2.0, **({} if where == "raw" else {where: sparse.csc_matrix(COUNTS)}))
    if where == "raw":
        data.raw = anndata.AnnData(COUNTS)
    if saved:
        data.write_h5ad(tmp_path / "cells.h5ad")
        data = tmp_path / "cells.h5ad"
    pd.testing.assert_frame_equal(frame(data), COUNTS)
    pd.testing.assert_frame_equal(frame(data, layer="X"), np.log1p(COUNTS))
    assert isinstance(pp.read_table(data, layer="X"), SparseTable)
    audit = pp.audit(data, pp.prcomp(np.log1p(COUNTS)), pp.prcomp(COUNTS))
    assert [cause.id for cause in audit.causes] == ["log-transform"]
    assert f"layer {where!r}" in json.dumps(audit.to_dict())


def test_an_anndata_without_counts():
    assert "holds raw counts, so 'X' was read" in load_table(cells(z=-COUNTS), TableOptions()).cautions[0]
    assert pp.compare(pp.prcomp(cells()), pp.prcomp(np.log1p(COUNTS))).ok


@pytest.mark.parametrize(("prefix", "give"), [("", ""), ("GSM1_", ""), ("GSM1_", "GSM1_matrix.mtx.gz")])
def test_10x(prefix, give, tmp_path):
    pd.testing.assert_frame_equal(frame(write_10x(tmp_path, prefix) / give), COUNTS)


def test_10x_with_antibodies_and_repeated_symbols(tmp_path):
    write_10x(tmp_path, kinds=["Antibody Capture"] * 2 + ["Gene Expression"] * 38, symbols=["NA"] * 40)
    genes = frame(tmp_path)
    assert list(genes.columns[:2]) == ["NA", "NA.1"]
    np.testing.assert_array_equal(genes, COUNTS.iloc[:, 2:])
    np.testing.assert_array_equal(frame(tmp_path, layer="Antibody Capture"), COUNTS.iloc[:, :2])


def write_10x_h5(path, group="matrix", kinds=("Gene Expression",) * 40):
    """Any other group than "matrix" is a genome, as Cell Ranger 2 wrote them."""
    counts = sparse.csc_array(COUNTS.T.to_numpy("int32"))
    arrays = {name: getattr(counts, name) for name in ("data", "indices", "indptr", "shape")}
    texts = {"features/name": COUNTS.columns, "features/feature_type": kinds}
    texts = (texts if group == "matrix" else {"gene_names": COUNTS.columns}) | {"barcodes": COUNTS.index}
    with h5py.File(path, "a") as file:
        for name, array in (arrays | {name: np.array(list(text), "S") for name, text in texts.items()}).items():
            file[f"{group}/{name}"] = array
    return path


@pytest.mark.parametrize("group", ["matrix", "GRCh38"])
def test_10x_h5(group, tmp_path):
    pd.testing.assert_frame_equal(frame(write_10x_h5(tmp_path / "a.h5", group)), COUNTS)


def test_10x_h5_with_several_feature_types_or_genomes(tmp_path):
    path = write_10x_h5(tmp_path / "a.h5", kinds=["Antibody Capture"] * 2 + ["Gene Expression"] * 38)
    pd.testing.assert_frame_equal(frame(path), COUNTS.iloc[:, 2:])
    pd.testing.assert_frame_equal(frame(path, layer="Antibody Capture"), COUNTS.iloc[:, :2])
    path = write_10x_h5(write_10x_h5(tmp_path / "b.h5", "hg19"), "mm10")
    pd.testing.assert_frame_equal(frame(path, layer="mm10"), COUNTS)
    with pytest.raises(pp.InputError, match="several genomes: 'hg19' and 'mm10'"):
        pp.read_table(path)


def test_faults_in_an_h5_file(tmp_path):
    with h5py.File(path := write_10x_h5(tmp_path / "a.h5"), "a") as file:
        file["matrix/indices"][0] = 999
    with pytest.raises(pp.InputError, match="damaged"):
        pp.read_table(path)
    cells().write_h5ad(path)
    with pytest.raises(pp.InputError, match="not Cell Ranger's"):
        pp.read_table(path)


def test_faults_in_a_10x_folder(tmp_path):
    with pytest.raises(pp.InputError, match=r"has no matrix.mtx"):
        pp.read_table(tmp_path)
    matrix = write_10x(tmp_path) / "matrix.mtx.gz"
    assert isinstance(run("pca", tmp_path, "--report", tmp_path / "barcodes.tsv").exception, OutputError)
    matrix.write_bytes(matrix.read_bytes()[:-200])
    with pytest.raises(pp.InputError, match="damaged"):
        pp.read_table(tmp_path)
    (write_10x(tmp_path) / "barcodes.tsv").write_text("a\nb\n")
    with pytest.raises(pp.InputError, match=r"2 lines, but matrix.mtx.gz has 30 columns"):
        pp.read_table(tmp_path)
    with pytest.raises(pp.InputError, match=r"Give one of .*GSM2_matrix"):
        pp.read_table(write_10x(tmp_path, "GSM2_"))


def test_matrix_market_alone(tmp_path):
    io.mmwrite(path := tmp_path / "m.mtx", sparse.coo_array(COUNTS.T.to_numpy()))
    np.testing.assert_array_equal(frame(path), COUNTS)
    for size in ("9 9 9000000000", "900000000 9 1"):
        path.write_text(f"%%MatrixMarket matrix coordinate real general\n{size}\n1 1 1\n")
        with pytest.raises(TooLargeError):
            pp.read_table(path)


def test_pca_groups_by_the_annotations():
    def explored(*data):
        result = json.loads(run("pca", *data, "--log2", "--group", "group", "--adjust", "depth", "--json").stdout)
        return result["input"]["layer"], result["batch_effect"]

    assert explored(SAVED / "seurat5.rds")[0] == "RNA/counts"
    assert explored(SAVED / "deseq.rds")[1] == explored(SAVED / "eset.rds")[1]
    assert "It has 'group' and 'depth'" in str(run("pca", SAVED / "eset.rds", "--group", "lot").exception)


def test_pca_joins_a_sample_sheet_to_sparse_data(tmp_path):
    pd.DataFrame({"barcode": COUNTS.index, "lot": GROUP})[::-1].to_csv(tmp_path / "sheet.csv", index=False)
    done = run(
        "pca", write_10x(tmp_path), "--samples", tmp_path / "sheet.csv", "--group", "lot", "--out", tmp_path / "o"
    )
    assert "to 30 of 30 rows" in done.stdout
    assert pp.compare(tmp_path / "o", pp.prcomp(COUNTS)).ok
