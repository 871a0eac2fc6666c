"""The mock files of the CRISPR screens. Each maker gives the counts, and the files in order."""

from functools import partial

import numpy as np
import pandas as pd
from reading.examples import barcodes, ensembl, lines, market, zipped
from reading.r_writer import dgc_matrix, rda

SPACERS = {"AAAA": "G1_TSS", "CCCC": "chr1.84_top_two", "GGGG": "scrambled_7", "TTTT": "G2_TSS"}


def counts(n_genes=40, n_cells=12, seed=0, depth=8):
    """Genes × cells, dense enough to pass the papers' QC at a small size."""
    values = np.random.default_rng(seed).poisson(depth, (n_genes, n_cells))
    return pd.DataFrame(values, [f"G{at}" for at in range(n_genes)], barcodes(n_cells, seed))


def adamson():
    """Two lanes with the same barcodes: guides in the first, and none in most of the second."""
    table = counts(110, 120)
    table.columns = [f"{name[:-2]}-{lane}" for lane in (1, 2) for name in table.columns[:60]]
    rows = [("G3_pDS353", "TRUE", 1), ("63(mod)_pBA580", "TRUE", 1)] * 30
    rows += [("G3_pDS353", "FALSE", 1), ("G3_pDS353", "TRUE", 2), ("*", "TRUE", 1)]
    rows += [("G3_pDS353", "FALSE", 0)] * 50
    text = "cell BC,guide identity,read count,UMI count,coverage,good coverage,number of cells\n"
    for cell, (guide, good, number) in zip(table.columns, rows, strict=False):
        text += f"{cell},{guide},261,59,4.42,{good},{number}\n"
    files = market(table), lines(ensembl(110), table.index), lines(table.columns), text
    return table, list(map(zipped, files))


def gasperini(at_scale):
    table = counts(110, 60).set_axis(ensembl(110)).add_suffix("_1A_1_SI-GA-E2")
    calls = np.resize(["AAAA_CCCC", "GGGG", "NA"], 60)
    rest = "prep_batch_1 chip_A lane_1 0.04" if at_scale else "TRUE FALSE FALSE TRUE FALSE"
    phenotypes = "".join(
        f"s {cell} 900 1.1 G1_TSS G1_TSS {call} 7 3 0.5 2 a b c {rest}\n"
        for cell, call in zip(table.columns, calls, strict=True)
    )
    pairs = pd.DataFrame(
        {"gRNAgroup": list(SPACERS.values())[:3], "general_group": "x", "chr.targetgene": "chr1"}
    ).assign(**{"start.targetgene": 100, "stop.targetgene": 101, "targetgene_short_name": "G1"})
    pairs["ENSG.targetgene"] = table.index[1]
    files = lines(table.index), lines(table.columns), phenotypes, lines(SPACERS.values(), SPACERS)
    matrix = zipped(market(table)) if at_scale else market(table)
    return table, [matrix, *map(zipped, files), zipped(pairs.to_csv(sep="\t", index=False))]


def _guides():
    matrix = pd.DataFrame(9 * (np.arange(3)[:, None] == np.arange(12) % 3), ["g1", "g2", "g3"])
    return dgc_matrix(matrix, names=False)


def high_moi():
    table = counts()
    pairs = pd.DataFrame({"response_id": ["G1"], "grna_group": "G1_TSS", "type": "x"})
    covariates = {"grna_n_umis": 9, "gene_n_umis": 900, "p_mito": 0.1, "batch": "prep_batch_1"}
    targets = {"grna_id": ["g1", "g2", "g3"], "grna_group": ["G1_TSS", "chr1.2", "non-targeting"]}
    objects = {
        "response_matrix": dgc_matrix(table, names=False),
        "covariate_data_frame": pd.DataFrame(covariates, table.columns),
        "grna_matrix": _guides(),
        "grna_group_data_frame": pd.DataFrame(targets),
        "pc_pairs": pairs,
        "discovery_pairs": pairs.assign(grna_group="chr1.2"),
    }
    return table, [rda(**{f"{name}_highmoi_experimental": v}) for name, v in objects.items()]


def low_moi():
    table = counts().rename({"G1": "IFNGR2"})
    targets = {"grna_id": ["g3", "g2", "g1"], "grna_target": ["non-targeting", "CUL3", "IFNGR2"]}
    data = {
        "response_matrix": dgc_matrix(table, names=False),
        "grna_matrix": _guides(),
        "extra_covariates": pd.DataFrame({"bio_rep": "rep_1"}, table.columns),
        "grna_target_data_frame": pd.DataFrame(targets),
    }
    covariates = {"response_n_umis": 900, "response_n_nonzero": 90, "p_mito": 0.1}
    frame = pd.DataFrame(covariates, table.columns)
    return table, [rda(lowmoi_example_data=data), rda(covariate_data_frame_lowmoi=frame)]


SCREENS = {
    "adamson": adamson,
    "gasperini": partial(gasperini, at_scale=True),
    "gasperini_pilot": partial(gasperini, at_scale=False),
    "gasperini_highmoi": high_moi,
    "papalexi_lowmoi": low_moi,
}
