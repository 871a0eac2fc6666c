"""A result together with the `obsm` and `uns` of the user's file."""

from anndata import AnnData

from scnormbench.methods.result import Normalized

# scanpy would take these for facts about our X: that it is logged, or has its PCs and neighbours.
_ABOUT_THE_OLD_X = ("log1p", "pca", "neighbors")
_RENAMED = {"X_pca": "input_X_pca", "covariates": "input_covariates"}


def with_annotations(result: Normalized, source: AnnData) -> AnnData:
    data = result.to_anndata()
    kept = source[data.obs_names, data.var_names] if data.shape != source.shape else source
    for name in sorted(kept.obsm, key=_RENAMED.__contains__):
        data.obsm[_RENAMED.get(name, name)] = kept.obsm[name]
    for name, value in kept.uns.items():
        if name not in data.uns and name not in _ABOUT_THE_OLD_X:
            data.uns[name] = value
    return data
