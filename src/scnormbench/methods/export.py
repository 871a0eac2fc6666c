"""A result together with the `obsm` and `uns` of the user's file."""

from anndata import AnnData

from scnormbench.methods.result import Normalized

# scanpy reads this as "X is already logged", which would describe the input's X, not ours.
_ABOUT_THE_OLD_X = ("log1p",)


def with_annotations(result: Normalized, source: AnnData) -> AnnData:
    data = result.to_anndata()
    kept = source[data.obs_names, data.var_names] if data.shape != source.shape else source
    for part in ("obsm", "uns"):
        target = getattr(data, part)
        for name, value in getattr(kept, part).items():
            if name not in target and name not in _ABOUT_THE_OLD_X:
                target[name] = value
    return data
