"""Putting a command's results in place: all of them or none, and never over a user's file.

A file is the command's own only while it is as the command wrote it. A folder's manifest has the
checksum of each file, and a lone .h5ad carries that of its own contents.
"""

import hashlib
import json
import mmap
import os
import shutil
import socket
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from scnormbench.cli import format1
from scnormbench.errors import InputError
from scnormbench.paths import refuse_overwrite, stamp, uninterrupted

if TYPE_CHECKING:
    import h5py
    from anndata import AnnData

# An attribute of the file's root. AnnData does not carry it over when a user saves the file again.
CHECKSUM = "scnormbench_sha256"
HASHED_ENTRIES = 1_000_000
# Memory that is set aside for clearing up, in case it is memory that runs out.
RESERVED_BYTES = 2**23


class OutputFolder:
    """The `names` that a command will write. It refuses at once if one of them is taken."""

    def __init__(
        self, command: str, folder: Path, names: Collection[str], inputs: Iterable[Path | None]
    ) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"--out must be a folder, and {folder} is a file")
        self._command, self._folder, self._inputs = command, folder, list(inputs)
        self._manifest = f"{command}.manifest.json"
        self._names = [self._manifest, *names]
        _require_writable(folder)
        self._earlier_results()

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """An empty folder to write in. Its files then take the place of the earlier results."""
        with _staging(self._folder) as staged:
            yield staged
            files = {path.name: _checksum(path) for path in sorted(staged.iterdir())}
            record = stamp() | {"command": self._command, "sha256": files}
            (staged / self._manifest).write_text(json.dumps(record, indent=2) + "\n", "utf-8")
            # Asked again, as a user may have saved a file here while the command ran.
            earlier = self._earlier_results()
            _swap(self._folder, earlier, staged, [self._manifest, *files])

    def _earlier_results(self) -> list[str]:
        """Those that this run does not write go too, as they would pass for its own."""
        folder = self._folder
        if (listed := self._read_manifest()) is None:
            own = format1.results_in(folder, self._command)
        else:
            present = [name for name in listed if _is_plain_file(folder / name)]
            own = [name for name in present if _checksum(folder / name) == listed[name]]
            own.append(self._manifest)
        for name in dict.fromkeys([*self._names, *own]):
            refuse_overwrite(folder / name, *self._inputs)
            if name not in own:
                _refuse_if_taken(folder / name, self._command)
        return own

    def _read_manifest(self) -> dict[str, str] | None:
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            record = json.loads((self._folder / self._manifest).read_bytes())
            if record["command"] == self._command and "format_version" in record:
                return {
                    name: sha for name, sha in record["sha256"].items() if Path(name).name == name
                }
        return None


class OutputFile:
    """The .h5ad that a command will write. It refuses at once if the name is taken."""

    def __init__(self, command: str, path: Path, inputs: Iterable[Path | None] = ()) -> None:
        refuse_overwrite(path, *inputs)
        if path.suffix.lower() != ".h5ad" or path.is_dir():
            raise InputError(f"--out must name an .h5ad file, not {path}")
        self._command, self._path = command, path
        _require_writable(path.parent)
        self._refuse_if_foreign()

    def write(self, data: "AnnData", complete: Callable[[Path], None] | None = None) -> None:
        """`complete` adds to the file what is too large to be held."""
        from scnormbench.matrix.hdf5 import writing_hdf5
        from scnormbench.methods.storage import write_anndata

        data.uns["scnormbench"] = data.uns.get("scnormbench", {}) | stamp()
        with _staging(self._path.parent) as staged:
            new = staged / self._path.name
            write_anndata(data, new)
            if complete:
                complete(new)
            with writing_hdf5(new, "r+") as file:
                file.attrs[CHECKSUM] = self._content_checksum(file)
            self._refuse_if_foreign()
            new.replace(self._path)

    def _refuse_if_foreign(self) -> None:
        import h5py

        if _is_plain_file(self._path):
            with suppress(OSError, KeyError, TypeError), h5py.File(self._path) as file:
                if CHECKSUM in file.attrs:
                    if str(file.attrs[CHECKSUM]) == self._content_checksum(file):
                        return
                elif format1.is_result(file, self._command):
                    return
        _refuse_if_taken(self._path, self._command)

    def _content_checksum(self, file: "h5py.File") -> str:
        import h5py

        digest = hashlib.sha256(self._command.encode())

        def add(name: str, item: "h5py.HLObject") -> None:
            digest.update(name.encode())
            if isinstance(item, h5py.Dataset) and item.size:
                rows = len(item) if item.ndim else 1
                step = max(1, HASHED_ENTRIES * rows // item.size)
                for start in range(0, rows, step):
                    part = item[start : start + step] if item.ndim else item[...]
                    digest.update(repr(part.tolist()).encode() if part.dtype.hasobject else part)

        file.visititems(add)
        return digest.hexdigest()


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _refuse_if_taken(path: Path, command: str) -> None:
    if os.path.lexists(path):
        raise InputError(
            f"{path} was not written by `scnormbench {command}`, or has been changed since; "
            "move it away, or choose another --out"
        )


def _require_writable(folder: Path) -> None:
    nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"cannot write to {folder}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"cannot write to {folder}: permission denied, or a read-only disk")


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """A hidden folder inside `folder`, so that moving its files out needs no more room."""
    prefix = f".scnormbench-partial.{socket.gethostname()}."
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    staged = folder / f"{prefix}{os.getpid()}"
    reserve = mmap.mmap(-1, RESERVED_BYTES)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # A process that was killed outright could not remove its own.
        for path in folder.iterdir():
            owner = path.name.removeprefix(prefix)
            is_staging = path.name.startswith(prefix) and owner.isdecimal()
            if path == staged or (is_staging and not psutil.pid_exists(int(owner))):
                shutil.rmtree(path, ignore_errors=True)
        staged.mkdir()
        yield staged
    except InputError as error:
        raise InputError(str(error).replace(str(staged), str(folder))) from error
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror or error}") from error
    finally:
        reserve.close()
        with uninterrupted():
            shutil.rmtree(staged, ignore_errors=True)
            for path in made:
                with suppress(OSError):
                    path.rmdir()


def _swap(folder: Path, earlier: list[str], staged: Path, names: list[str]) -> None:
    """All earlier files leave before a new one comes, so that even a kill cannot mix two runs."""
    aside = staged / "earlier"
    aside.mkdir()
    moves = [(folder / name, aside / name) for name in earlier]
    moves += [(staged / name, folder / name) for name in names]
    with uninterrupted():
        for number, (source, target) in enumerate(moves):
            try:
                source.rename(target)
            except OSError:
                for before, after in reversed(moves[:number]):
                    after.rename(before)
                raise
