"""Zip files, opened so that neither their list of files nor their packing can fill the memory."""

import io
import zipfile
import zlib
from typing import IO

from holistic.errors import Invalid, TooLarge

MAX_LISTING_BYTES = 8 << 20
# What zipfile raises for a file that is damaged or cut off.
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError)


class _Rationed:
    """A file that gives only so many bytes, until its `ration` is lifted."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = file.seek(0, io.SEEK_END)
        self.ration: int | None = MAX_LISTING_BYTES

    def read(self, size: int = -1, /) -> bytes:
        if self.ration is not None:
            self.ration -= size if size >= 0 else self._size - self.tell()
            if self.ration < 0:
                raise TooLarge(f"The zip's list of files is over {MAX_LISTING_BYTES >> 20} MB.")
        return self._file.read(size)

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        if whence == io.SEEK_SET and not 0 <= offset <= self._size:
            raise zipfile.BadZipFile("It points outside itself.")
        return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def seekable(self) -> bool:
        return True


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    """zipfile makes an object of every entry as it opens, so it is given little to read."""
    rationed = _Rationed(file)
    archive = zipfile.ZipFile(rationed)
    rationed.ration = None
    return archive


def open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile does not bound the memory of the other methods.
    if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Invalid({"file": "The zip is encrypted or not deflated. Save or export it again."})
    return archive.open(entry)
