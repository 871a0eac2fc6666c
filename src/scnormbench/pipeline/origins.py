"""Working out where each selected data set's counts come from."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from scnormbench import simulation
from scnormbench.errors import InputError, unknown_name
from scnormbench.fetching.catalogue import is_accession, load_catalogue
from scnormbench.pipeline.config import Config, merge, shipped

Entry = dict[str, Any]
# What a run does with a data set, as opposed to what the data set is.
SCOPE_KEYS = ("methods", "suites", "tests", "design", "suite_defaults", "suite_settings")
SIZE_KEYS = ("max_cells", "max_genes")
USER_KEYS = (
    *("path", "cells", "orientation", "layer", "max_cells"),
    *("group", "sample", "batch", "contrast"),
)
_OWN_ORIGINS = ("path", "simulator", "from")
_GENERIC_NAMES = ("matrix", "data", "outs", "filtered_feature_bc_matrix", "raw_feature_bc_matrix")


def known_datasets() -> dict[str, Entry]:
    return shipped("embedded") | shipped("simulations") | load_catalogue()


def selected_datasets(config: Config) -> dict[str, Entry]:
    """Complete entries. Each has one of `path`, `embedded`, `simulator` and `download`."""
    defined = config.get("dataset_definitions", {})
    if "path" in config:
        entry = {key: config[key] for key in USER_KEYS if key in config}
        entry |= {"samples_study": True} if "max_cells" in entry else {}
        name = _name_of(Path(config["path"]))
        if name in defined and defined[name] != shipped("config").get(
            "dataset_definitions", {}
        ).get(name):
            raise InputError(
                f"the definition of {name!r} does not apply to a matrix that is given by path; "
                f"put the path into the definition, and select it with datasets: [{name}]"
            )
        return {name: _local(entry | {"data": "user"})}
    for key in config.keys() & USER_KEYS:
        raise InputError(f"{key} describes a matrix of your own, but no path to one is given")
    finder = _Finder(config)
    names = [member for name in config["datasets"] for member in finder.members(name)]
    for name in defined.keys() - finder.known.keys() - {*names, *config["datasets"]}:
        is_complete = defined[name].keys() & _OWN_ORIGINS or is_accession(name) or finder.folder
        if not is_complete and get_close_matches(name, names, cutoff=0.8):
            raise unknown_name("data set in dataset_definitions:", name, names)
    entries = {name: finder.available(name) for name in names}
    for name, entry in entries.items():
        ignored = defined.get(name, {}).keys() & entry.keys() & {"cells", "orientation", "layer"}
        if ignored and "path" not in entry:
            raise InputError(f"{min(ignored)} of {name!r} applies only to a file that has a path")
    return entries


class _Finder:
    def __init__(self, config: Config) -> None:
        self.known = known_datasets()
        self.entries = dict(self.known)
        for name, definition in config.get("dataset_definitions", {}).items():
            replaces = definition.keys() & _OWN_ORIGINS
            self.entries[name] = merge({} if replaces else self.entries.get(name, {}), definition)
        self.stand_ins = config.get("stand_ins", False)
        self.folder = Path(config["data_dir"]).expanduser() if "data_dir" in config else None
        if self.folder and not self.folder.is_dir():
            raise InputError(f"data_dir {self.folder} is not a folder")

    def members(self, name: str) -> list[str]:
        """A collection's data sets, which take on what the config defines for it."""
        members = [key for key, entry in self.entries.items() if entry.get("collection") == name]
        for member in members:
            self.entries[member] = merge(self.entries.get(name, {}), self.entries[member])
        # Their stand-ins would all be the same.
        return (members[:1] if self.stand_ins else members) or [name]

    def available(self, name: str) -> Entry:
        entry = self.complete(name)
        if "download" not in entry or not self.stand_ins:
            return entry
        candidates = map(self.complete, [*entry.get("stand_in", ()), "pbmc68k"])
        other = next(candidate for candidate in candidates if "download" not in candidate)
        title = f"{other['name']} standing in for {name}"
        kept = {key: entry[key] for key in (*SCOPE_KEYS, *SIZE_KEYS) if key in entry}
        return (
            _without(other, SCOPE_KEYS)
            | kept
            | {"data": "stand_in", "title": title, "shows": title}
        )

    def complete(self, name: str, *descendants: str) -> Entry:
        if name in descendants:
            raise InputError(f"data set {name!r} is defined from itself")
        entry = self.entries.get(name, {}) | {"name": name}
        if "path" in entry:
            return _local({"data": "user"} | entry)
        if found := self._in_folder(name):
            return _local({"data": "user"} | _without(entry, ("simulator", "embedded")) | found)
        if "from" in entry:
            parent = self.complete(entry["from"], name, *descendants)
            return merge(_without(parent, (*SCOPE_KEYS, "title")), entry)
        if "simulator" in entry:
            simulators = [module.name for module in iter_modules(simulation.__path__)]
            if entry["simulator"] not in simulators:
                raise unknown_name("simulator", entry["simulator"], simulators)
            return {"data": "stand_in"} | entry
        if "embedded" in entry:
            return entry
        if "files" in entry or is_accession(name):
            listed = self.known.get(name, {})
            request = listed if "files" in listed else {"file": entry.get("file")}
            return {"data": "user"} | entry | {"download": {"name": name, "entry": request}}
        if name in self.known:
            raise InputError(f"data set {name!r} cannot be fetched; put it in a --data-dir folder")
        raise unknown_name("data set", name, self.known.keys() | self.entries.keys() - {name})

    def _in_folder(self, name: str) -> Entry:
        places = [self.folder / name, self.folder / f"{name}.h5ad"] if self.folder else []
        return next(({"path": str(place)} for place in places if place.exists()), {})


def _local(entry: Entry) -> Entry:
    """Absolute paths, as jobs run in the output folder."""
    for key in entry.keys() & {"path", "cells"}:
        path = Path(entry[key]).expanduser()
        if not path.exists():
            raise InputError(f"{path} does not exist")
        entry = entry | {key: str(path.absolute())}
    return entry


def _without(entry: Mapping[str, Any], keys: tuple[str, ...]) -> Entry:
    return {key: value for key, value in entry.items() if key not in keys}


def _name_of(path: Path) -> str:
    path = path.expanduser().resolve()
    names = [path.name if path.is_dir() else path.name.removesuffix(".gz").rsplit(".", 1)[0]]
    names += [parent.name for parent in path.parents]
    return next((name for name in names if name and name not in _GENERIC_NAMES), "matrix")
