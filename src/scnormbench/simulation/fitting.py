"""Parameters of Splat and SymSim that make them resemble real counts."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, gammainc

from scnormbench.arrays import Floats
from scnormbench.errors import NotApplicable
from scnormbench.matrix.counts import row_sums
from scnormbench.simulation import symsim

MIN_CELLS, MIN_GENES = 3, 10
SHAPIRO_CELLS = 5000
PILOT_CELLS, PILOT_ROUNDS = 100, 2
READS_PER_UMI = 10
MOST_CAPTURE = 0.5


def fit_splat(matrix: sparse.csr_matrix, dispersion: float, prior_dof: float) -> dict[str, Any]:
    """Splatter's estimators on cells × genes counts of one cell type.

    `dispersion` and `prior_dof` are edgeR's, from a design of an intercept alone. The dropout
    curve is estimated, but left switched off.
    """
    depth = row_sums(matrix)
    matrix, depth = matrix[depth > 0], depth[depth > 0]
    detected = np.ravel((matrix > 0).sum(axis=0))
    if len(depth) < MIN_CELLS or np.sum(detected > 1) < MIN_GENES:
        raise NotApplicable(
            f"fitting Splat needs {MIN_CELLS} cells, and {MIN_GENES} genes seen in two of them"
        )
    means = (matrix.T @ (np.median(depth) / depth))[detected > 1] / len(depth)
    zeros = 1 - detected[detected > 1] / len(depth)
    return {
        **_gene_means(means),
        **_libraries(depth),
        **_outliers(means),
        "bcv_common": 0.1 + 0.25 * dispersion,
        "bcv_df": prior_dof,
        **_dropout(np.log(means), zeros),
    }


def _gene_means(means: Floats) -> dict[str, Any]:
    from scipy.optimize import minimize

    clipped = np.sort(np.clip(means, *np.quantile(means, [0.1, 0.9])))
    if np.ptp(clipped) == 0:
        raise NotApplicable("fitting Splat needs genes that differ in their means")
    ranks = (np.arange(len(clipped)) + 0.5) / len(clipped)

    def distance(logs: Floats) -> float:
        return float(((gammainc(np.exp(logs[0]), np.exp(logs[1]) * clipped) - ranks) ** 2).sum())

    moments = np.log(np.array([clipped.mean() ** 2, clipped.mean()]) / clipped.var())
    fit = minimize(distance, moments, method="Nelder-Mead")
    shape, rate = np.exp(fit.x if fit.success else moments)
    return {"mean_shape": float(shape), "mean_rate": float(rate)}


def _libraries(depth: Floats) -> dict[str, Any]:
    from scipy.stats import shapiro

    sample = depth[:: -(-len(depth) // SHAPIRO_CELLS)]
    normal = bool(np.ptp(sample) > 0 and shapiro(sample).pvalue > 0.2)
    values = depth if normal else np.log(depth)
    return {"lib_norm": normal, "lib_loc": float(values.mean()), "lib_scale": float(values.std())}


def _outliers(means: Floats) -> dict[str, Any]:
    logs = np.log(means / np.median(means))
    outliers = logs[logs > 2 * 1.4826 * np.median(np.abs(logs))]
    found = {"out_prob": len(outliers) / len(means)}
    if len(outliers) > 1:
        found |= {"out_loc": float(outliers.mean()), "out_scale": float(outliers.std())}
    return found


def _dropout(log_means: Floats, zeros: Floats) -> dict[str, Any]:
    from scipy.optimize import least_squares

    midway = log_means[(zeros > 0.2) & (zeros < 0.8)]
    start = [np.median(midway if len(midway) else log_means), -1]
    mid, shape = least_squares(lambda x: expit(x[1] * (log_means - x[0])) - zeros, start).x
    return {"dropout_mid": float(mid), "dropout_shape": float(shape)}


def fit_symsim(
    depth: Floats, stream: Callable[[], np.random.Generator], **fixed: Any
) -> dict[str, Any]:
    """Capture rates that give about these depths, found by small pilot draws.

    `stream` must restart the generator of the final draw, since totals vary from one set of
    simulated genes to the next. `fixed` are the other parameters of that draw.
    """
    parameters = {"sigma": 0.2, "reads_mean": READS_PER_UMI * depth.mean(), "reads_sd": 0} | fixed
    halves = [1 / len(shares)] * len(shares) if (shares := fixed.get("group_shares")) else [1.0]
    pilot: dict[str, Any] = parameters | {"n_cells": PILOT_CELLS, "group_shares": halves}
    capture, spread = 0.02, depth.std() / depth.mean()
    for _ in range(PILOT_ROUNDS):
        drawn = symsim.simulate(
            stream(), **pilot, capture_mean=capture, capture_sd=float(spread * capture)
        )
        capture = min(
            MOST_CAPTURE, capture * float(depth.mean()) / max(float(row_sums(drawn.X).mean()), 1)
        )
    return parameters | {"capture_mean": capture, "capture_sd": spread * capture}
