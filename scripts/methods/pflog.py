# /// scnormbench
# name = "pflog"
# summary = "ln(1 + 4α·counts), centred in each cell; α is the overdispersion"
# citation = "Booeshaghi et al., Normalization for negative-binomial count data"
# scale = "log"
# ///
from scnormbench.matrix.counts import Counts
from scnormbench.matrix.values import Stored, centre_cells
from scnormbench.methods.result import Normalized
from scnormbench.methods.script import run_script
from scnormbench.methods.transforms.overdispersion import overdispersion


def normalize(counts: Counts) -> Normalized:
    alpha = overdispersion(counts)
    shifted_log = Stored((4 * alpha * counts.matrix).log1p())
    return Normalized(counts, centre_cells(shifted_log), notes={"alpha": alpha})


if __name__ == "__main__":
    run_script(__file__, normalize)
