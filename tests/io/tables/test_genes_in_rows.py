"""Tables with variables in rows: the caution, and the formats that need only `transpose`."""

import numpy as np
import pandas as pd
import pytest

import pcaparity as pp

FEATURECOUNTS = """# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "genes.gtf"
Geneid\tChr\tStart\tEnd\tStrand\tLength\ta.bam\tb.bam\tc.bam
g1\t1\t10\t50\t+\t5618\t73\t75\t94
g2\t1;1\t10;90\t50;200\t+;+\t6229\t0\t1\t1
g3\t2\t10\t50\t-\t956\t199\t169\t208
"""
SERIES_MATRIX = (
    '!Series_title\t"A, b; c"\n'
    + '!Series_contributor\t"Someone"\n' * 300
    + '\n!Sample_title\t"one"\t"two"\t"three"\n!Sample_channel_count\t"1"\t"1"\t"1"\n!series_matrix_table_begin\n'
    + '"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"\n7892501\t1.5\t2.5\t0.5\n7892502\tnull\t1\t2\n7892503\t4.5\t3\t8\n'
    + "!series_matrix_table_end\n"
)


def counts(genes=300):
    rng = np.random.default_rng(0)
    names = ["".join(rng.choice(list("ABCDEFGHKLMNPRST"), 6)) for _ in range(genes)]
    return pd.DataFrame(rng.poisson(rng.lognormal(3, 2, (genes, 1)) * rng.uniform(0.5, 2, 8)), names).add_prefix("k")


def is_cautioned(path, **options):
    return "give transpose=True" in pp.read_table(path, **options).attrs["statement"]


def test_featurecounts(saved):
    frame = pp.read_table(path := saved(FEATURECOUNTS, "counts.txt"), transpose=True)
    assert frame.to_dict("index")["b.bam"] == {"g1": 75, "g2": 1, "g3": 169}
    assert list(frame.index) == ["a.bam", "b.bam", "c.bam"]
    with pytest.raises(pp.InputError, match="give transpose=True"):
        pp.read_table(path)


def test_an_annotation_never_names_the_genes_and_an_empty_sample_is_mentioned(saved):
    frame = pp.read_table(saved("Strand,s1,s2,s3,Geneid\n+,1,5,,a\n+,7,2,,b\n"), transpose=True)
    assert frame.to_dict("list") == {"a": [1, 5], "b": [7, 2]}
    assert "left out: 'Strand' and 's3'" in frame.attrs["statement"]


def test_start_and_end_are_samples_unless_there_is_a_chromosome(saved):
    assert list(pp.read_table(saved("gene,Start,End\na,1,5\nb,7,2\n"), transpose=True).index) == ["Start", "End"]


def test_series_matrix(saved):
    path = saved(SERIES_MATRIX, "GSE1_series_matrix.txt")
    with pytest.raises(pp.InputError, match="na='omit-variables'"):
        pp.read_table(path, transpose=True)
    frame = pp.read_table(path, transpose=True, na="omit-variables")
    assert frame.to_dict("list") == {"7892501": [1.5, 2.5, 0.5], "7892503": [4.5, 3, 8]}
    assert list(frame.index) == ["GSM1", "GSM2", "GSM3"]


def test_genes_are_told_by_their_numbers_their_names_or_their_heading(saved):
    assert is_cautioned(saved(counts().to_csv()))
    assert is_cautioned(saved(np.log2(counts() + 1).to_csv()))
    assert is_cautioned(saved(counts(20).set_axis([f"OTU_{i}" for i in range(20)]).to_csv()))
    assert is_cautioned(saved(counts(20).rename_axis("gene_id").to_csv()))


def test_samples_in_rows_get_no_caution(saved):
    assert not is_cautioned(saved(counts().to_csv()), transpose=True)
    assert not is_cautioned(saved(counts().T.to_csv()))
    marks = np.random.default_rng(0).normal(60, 10, (300, 8)) + np.linspace(-20, 20, 300)[:, None]
    assert not is_cautioned(saved((0 * counts() + marks).to_csv()))
    assert not is_cautioned(saved(counts().set_axis([f"S{i}" for i in range(300)]).to_csv()))
    assert not is_cautioned(saved(counts(99).to_csv()))
    assert not is_cautioned(saved((counts() * 4 ** np.arange(8)).to_csv()))
    assert not is_cautioned(saved(counts().clip(1, 7).to_csv()))


@pytest.mark.parametrize("command", ["pca", "check", "audit"])
def test_the_caution_follows_the_headline(command, cli, saved, r):
    result = [saved(str(pp.prcomp(counts()).summary()), "summary.txt")] if command == "audit" else []
    paragraphs = cli(command, saved(counts().to_csv()), *result).out.split("\n\n")
    assert [number for number, text in enumerate(paragraphs) if "--transpose" in text] == [1]
