"""A zip of XML that stops giving data once its reader has had too much to parse."""

import io
import zipfile
from collections.abc import Callable
from typing import IO, Any

from fabric.model.errors import FileError

MOST_UNPACKED_MBYTE = 300
# Parsing time goes by tags. A filled cell has four to six.
_MOST_TAGS = 1_500_000
_BYTES_A_TAG = 64
# Styles and other parts that openpyxl reads whole become far heavier objects than cells do.
_WEIGHT_OF_WHOLE_PARTS = 10
_WAY_OUT = "Copy the designs into a new workbook, or save their sheet as CSV."


class MeteredZip(zipfile.ZipFile):
    """Parts that nobody opens, such as a long list of cables, cost nothing."""

    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        self._tags = 0
        if sum(entry.file_size for entry in self.infolist()) > MOST_UNPACKED_MBYTE * 2**20:
            raise FileError(f"The workbook unpacks to more than {MOST_UNPACKED_MBYTE} MB. {_WAY_OUT}")
        # No workbook uses the other methods, which unpack without bound in one step.
        if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in self.infolist()):
            raise zipfile.BadZipFile

    def open(self, *arguments: Any, **options: Any) -> Any:
        return _Part(super().open(*arguments, **options), self._charge)

    def _charge(self, data: bytes, weight: int) -> bytes:
        self._tags += weight * (data.count(b"<") + len(data) // _BYTES_A_TAG)
        if self._tags > _MOST_TAGS:
            raise FileError(f"The workbook has too many cells or styles to read. {_WAY_OUT}")
        return data


class _Part(io.BufferedIOBase):
    def __init__(self, stream: IO[bytes], charge: Callable[[bytes, int], bytes]) -> None:
        self._stream, self._charge = stream, charge

    def read(self, size: int | None = -1) -> bytes:
        if size is not None and size >= 0:
            return self._charge(self._stream.read(size), 1)
        # In steps, because a part may be far larger than the zip says.
        return b"".join(iter(lambda: self._charge(self._stream.read(2**16), _WEIGHT_OF_WHOLE_PARTS), b""))
