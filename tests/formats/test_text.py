import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fabric.formats import text
from fabric.formats.saved import read_file
from fabric.formats.text import decode
from fabric.model.errors import FileError


@given(st.text("a\r\n\x85\x0c"), st.integers(1, 5))
def test_lines_are_the_same_wherever_the_pieces_end(content, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "_CHARACTERS_AT_A_TIME", size)
        assert list(text.lines_of(content)) == list(io.StringIO(content, newline=""))


@pytest.mark.parametrize(("member", "advice"), [("leaf-01.txt", "Unpack it"), ("xl/workbook.xml", "Save the sheet")])
def test_a_zip_is_told_from_a_workbook(member, advice):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member, "LLDP neighbors:")
    with pytest.raises(FileError, match=advice):
        decode(data.getvalue())


def test_a_zip_that_holds_the_letters_xl_is_no_workbook():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("hall-xl/designs.csv", "radix\n8")
    with pytest.raises(FileError, match="Unpack it"):
        read_file(data.getvalue())
