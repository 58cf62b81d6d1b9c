"""Accounts for every file in a folder of submissions. Archives are read in memory, and nothing is extracted."""

import os
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from verifier.elaboration.loader import text_from, text_of
from verifier.runtime import files
from verifier.syntax.errors import BadInput
from verifier.syntax.limits import FILE_SIZE

ARCHIVE_SIZE, ARCHIVE_FILES = 20_000_000, 1000
_LITTER = ("__macosx", "thumbs.db", "desktop.ini")
_DAMAGE = (BadZipFile, OSError, EOFError, ValueError, NotImplementedError, zlib.error)
_NO_PROOF = "this was not marked: hand in a plain-text file whose name ends in .proof"


class HandIn(NamedTuple):
    name: str  # of its row
    path: Path
    member: int | None = None  # its place in the archive at that path
    fault: str | None = None  # why it cannot be marked

    def text(self) -> str:
        """Raises BadInput."""
        if self.member is None:
            return text_of(self.path)
        try:
            with ZipFile(self.path) as archive, archive.open(archive.infolist()[self.member]) as stream:
                return text_from(stream.read(FILE_SIZE + 1), self.name)
        except (*_DAMAGE, IndexError) as error:
            raise BadInput(f"the archive is damaged: {error}", self.name) from None


def hand_ins(place: Path) -> list[HandIn]:
    """A row for each file under a folder, or for one file, apart from what systems and editors leave behind."""
    if not place.is_dir():
        is_archive = place.suffix.lower() == ".zip"
        return list(_unpacked(HandIn(place.name, place))) if is_archive else [HandIn(place.name, place)]
    found = {**dict.fromkeys(_files(place)), **files.proofs_under(place, follow_links=False)}
    rows = [HandIn(path.relative_to(place).as_posix(), path, fault=why) for path, why in sorted(found.items())]
    return [each for row in rows if not _is_litter(row.name) for each in _classified(row)]


def _files(folder: Path) -> Iterator[Path]:
    names = () if files.listing(folder).error else os.listdir(folder)
    for path in (folder / name for name in names):
        if not path.is_dir():
            yield path
        elif not (path.is_symlink() or path.name.startswith(".")):
            yield from _files(path)


def _is_proof(name: str) -> bool:
    return files.is_proof_name(name.lower().removesuffix(".txt"))


def _is_litter(name: str) -> bool:
    *folders, file = PurePosixPath(name.lower()).parts or ("",)
    is_hidden = file.startswith(("._", ".#")) or (file.startswith(".") and not _is_proof(file))
    is_ours = file in _LITTER or file.endswith(".feedback.txt")
    return is_hidden or is_ours or any(each in _LITTER or (each[0] == "." and each != "..") for each in folders)


def _classified(row: HandIn) -> Iterator[HandIn]:
    is_archive = row.name.lower().endswith(".zip")
    if row.fault:
        yield row
    elif row.path.is_symlink() or not row.path.is_file():
        yield row._replace(fault="this is not an ordinary file")
    elif is_archive or _is_proof(row.name):
        files.note_version(row.path)
        yield from _unpacked(row) if is_archive else [row]
    else:
        yield row._replace(fault=_NO_PROOF)


def _unpacked(row: HandIn) -> Iterator[HandIn]:
    """An archive's only proof has the archive's name. Every other file is named after it."""
    try:
        if row.path.stat().st_size > ARCHIVE_SIZE:
            yield row._replace(fault=f"the archive is too large: the limit is {ARCHIVE_SIZE:,} bytes")
            return
        with ZipFile(row.path) as archive:
            entries = archive.infolist()
    except _DAMAGE as error:
        yield row._replace(fault=f"the archive cannot be read: {error}")
        return
    names = {place: entry.filename.replace("\\", "/") for place, entry in enumerate(entries)}
    names = {place: name for place, name in names.items() if not name.endswith("/") and not _is_litter(name)}
    proofs = [place for place, name in names.items() if _is_proof(name)]
    if len(names) > ARCHIVE_FILES:
        yield row._replace(fault=f"the archive holds too many files: the limit is {ARCHIVE_FILES:,}")
        return
    if not names:
        yield row._replace(fault="the archive is empty")
    for place, name in names.items():
        is_whole = proofs == [place] or len(names) == 1
        yield HandIn(row.name if is_whole else f"{row.name}/{name}", row.path, place, _fault(entries[place]))


def _fault(entry: ZipInfo) -> str | None:
    if entry.filename.lower().endswith(".zip"):
        return "an archive inside an archive is not opened: unpack the outer one first"
    if not _is_proof(entry.filename):
        return _NO_PROOF
    if entry.flag_bits & 1:
        return "the archive needs a password"
    # With the other methods, zipfile sets no bound on what one read unpacks.
    return None if entry.compress_type in (ZIP_STORED, ZIP_DEFLATED) else "the archive is not packed as a plain zip"
