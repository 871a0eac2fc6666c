"""The scores of `null_coexpression`."""

from itertools import combinations_with_replacement, pairwise
from math import comb
from weakref import WeakKeyDictionary

import numpy as np
from anndata import AnnData

from scnormbench.arrays import ALL, Ints
from scnormbench.association.regression import correlation_p
from scnormbench.association.tails import p_of_z
from scnormbench.errors import NotApplicable
from scnormbench.experiment.case import BINS, bin_name
from scnormbench.experiment.controls import known_log_values
from scnormbench.experiment.null_tally import NullTally
from scnormbench.experiment.trial import Outcome, Trial
from scnormbench.matrix.counts import Counts
from scnormbench.methods.result import Normalized
from scnormbench.metrics.calibration import LEVEL, discoveries
from scnormbench.networks import cscore
from scnormbench.suites.null_coexpression.products import Products

# Among genes detected in fewer cells, even values shuffled gene by gene give false discoveries.
EXPRESSED = 0.1
# Both tests read them.
_PRODUCTS = WeakKeyDictionary[Outcome, Products]()


def measure(trial: Trial, tally: NullTally) -> None:
    outcome = trial.outcome
    assert trial.test is not None
    if outcome.result.has_pair_test and trial.test.name != "linear":
        raise NotApplicable(f"{outcome.result.method} has its own test, listed as linear")
    if outcome not in _PRODUCTS:
        _PRODUCTS[outcome] = Products.of(outcome, trial.stream("partners"))
    products, shared_depth = _PRODUCTS[outcome], trial.test.name == "linear_depth"
    correlations, with_partner, dof = products.correlations(shared_depth=shared_depth)
    pairs = Pairs(outcome.var("bin")[products.order])
    if outcome.result.has_pair_test:
        result = outcome.result.subset(genes=outcome.genes[products.order])
        p = p_of_z(pairs.of(cscore.scores(result)))
    else:
        p = correlation_p(pairs.of(correlations), dof)
    tally.add_null(p, pairs.strata)
    tally.tabulates_strata = trial.test.name == "linear"
    is_expressed = outcome.var("detection")[products.order] > EXPRESSED
    expressed = p[pairs.of(np.outer(is_expressed, is_expressed))]
    tally.add("expressed_fpr", np.mean(expressed < LEVEL) if len(expressed) else np.nan)
    tally.add("expressed_false_discoveries", discoveries(expressed) if len(expressed) else np.nan)
    found = (with_partner > 0) & (correlation_p(with_partner, dof) < LEVEL)
    tally.add("power", outcome.coverage * found.mean())


class Pairs:
    """Each pair of genes once, with those of two expression bins in a run. `bins` ascend."""

    def __init__(self, bins: Ints) -> None:
        edges = bins.searchsorted(np.arange(1, BINS + 2))
        members = {bin_name(n): slice(*ends) for n, ends in enumerate(pairwise(edges), start=1)}
        self._blocks, self.strata, stop = [], dict[str, slice](), 0
        for (low, rows), (high, columns) in combinations_with_replacement(members.items(), 2):
            height, width = rows.stop - rows.start, columns.stop - columns.start
            within = ~np.tri(height, dtype=bool) if low == high else ALL
            start, stop = stop, stop + (comb(height, 2) if low == high else height * width)
            self._blocks.append((rows, columns, within))
            self.strata[f"{low}-{high}"] = slice(start, stop)

    def of(self, matrix: np.ndarray) -> np.ndarray:
        blocks = (matrix[rows, columns][within] for rows, columns, within in self._blocks)
        return np.concatenate([block.ravel() for block in blocks])


def true_noise(counts: Counts, truth: AnnData, _: np.random.Generator) -> Normalized:
    """A cell's shares have one divisor, which correlates them. Centring removes it."""
    shares = np.ascontiguousarray(truth.layers["log_share"])
    return known_log_values(counts, truth, shares - shares.mean(axis=1, keepdims=True))
