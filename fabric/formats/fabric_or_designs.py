"""The file that `traffic` takes: a built cluster's wiring, or designs."""

from collections.abc import Callable

from fabric.formats.saved import read_file
from fabric.formats.saved.design_csv import NoDesignsError
from fabric.formats.text import is_workbook
from fabric.formats.wirings import fabric_kinds, open_if_fabric
from fabric.model.errors import FileError
from fabric.planning.audit.built import ImportedFabric
from fabric.planning.workspace import Workspace

_KINDS = fabric_kinds("a design CSV", "a workbook", "a saved JSON", "a report")


def open_fabric_or_designs(data: bytes) -> Callable[[], ImportedFabric | Workspace]:
    """What finishes the reading. A damaged wiring, or a file of no known kind, is told the kinds that are read."""
    if not is_workbook(data) and (finish := open_if_fabric(data, _KINDS)):
        return finish
    try:
        designs = read_file(data)
    except NoDesignsError:
        raise FileError(f"The file has neither links nor a header row of design fields. It can be {_KINDS}.") from None
    return lambda: designs
