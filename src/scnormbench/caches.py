"""Somewhere for numba, matplotlib and Snakemake to cache when the home folder is read-only.

numba tries the installation, then the user's cache, and refuses to import a kernel if it can write
to neither. Snakemake stops too, and matplotlib lists the fonts again in every process.
"""

import os
import stat
import tempfile
from pathlib import Path

CACHE, MATPLOTLIB = "XDG_CACHE_HOME", "MPLCONFIGDIR"
# The variables that this module set, and not the user.
_chosen: set[str] = set()


def avoid_read_only_home() -> None:
    cache = _place(CACHE, "~/.cache")
    if not _is_writable(cache):
        _chosen.add(CACHE)
        cache = _private_folder()
    if not os.environ.get(MATPLOTLIB) and not _is_writable(_place("XDG_CONFIG_HOME", "~/.config")):
        _chosen.add(MATPLOTLIB)
    os.environ.update(_variables(cache))


def shared_in(folder: Path) -> dict[str, str]:
    """Variables that move a temporary cache to `folder`, as each node has its own /tmp."""
    return _variables(folder) if CACHE in _chosen else {}


def _variables(cache: Path) -> dict[str, str]:
    places = {CACHE: cache, MATPLOTLIB: cache / "matplotlib"}
    return {name: str(places[name]) for name in _chosen}


def _place(variable: str, default: str) -> Path:
    # Unlike Path's, this expanduser accepts a user who has no home.
    return Path(os.environ.get(variable) or os.path.expanduser(default))  # noqa: PTH111


def _is_writable(folder: Path) -> bool:
    """Or can be made."""
    nearest = next((path for path in (folder, *folder.parents) if os.access(path, os.F_OK)), folder)
    return folder.is_absolute() and nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def _private_folder() -> Path:
    """Cached kernels are code, so a folder that anyone else could have filled will not do."""
    folder = Path(tempfile.gettempdir(), f"scnormbench-{os.getuid()}")
    if not os.path.lexists(folder):
        folder.mkdir(mode=0o700, exist_ok=True)
    state = folder.lstat()
    if stat.S_ISDIR(state.st_mode) and state.st_uid == os.getuid() and not state.st_mode & 0o077:
        return folder
    return Path(tempfile.mkdtemp(prefix="scnormbench-"))
