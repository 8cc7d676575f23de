"""The formats of `export`. Each turns a workspace into a file's bytes."""

from collections.abc import Callable
from dataclasses import dataclass

from fabric.exporters.bom_csv import write_bom_csv
from fabric.exporters.caminos import write_caminos
from fabric.exporters.links_csv import write_links_csv
from fabric.storage.design_csv import write_design_csv
from fabric.storage.price_csv import write_price_csv
from fabric.storage.workspace_json import write_workspace_json
from fabric.study import Study
from fabric.workspace import Workspace


@dataclass(frozen=True)
class Exporter:
    """`one_design` formats cover the first design only."""

    summary: str
    file_suffix: str
    mime: str
    write: Callable[[Workspace], str]
    one_design: bool = False

    def file_bytes(self, workspace: Workspace) -> bytes:
        """Excel reads a CSV as UTF-8 only after a byte-order mark; plain ASCII needs none."""
        text = self.write(workspace)
        return text.encode("utf-8-sig" if self.mime == "text/csv" and not text.isascii() else "utf-8")


def _links(workspace: Workspace) -> str:
    study = workspace.study(workspace.designs[0])
    return write_links_csv(study.wiring, study.bill)


def _bom(workspace: Workspace) -> str:
    return write_bom_csv(workspace.study(workspace.designs[0]).bill)


def _prices(workspace: Workspace) -> str:
    return write_price_csv(workspace.prices, workspace.parts())


def _caminos(workspace: Workspace) -> str:
    return write_caminos(Study(workspace.designs[0]).sizing)


EXPORTERS = {
    "designs": Exporter("inputs and figures, one design a row", ".csv", "text/csv", write_design_csv),
    "links": Exporter("every link, port to port", "-links.csv", "text/csv", _links, one_design=True),
    "bom": Exporter("the bill of materials", "-bom.csv", "text/csv", _bom, one_design=True),
    "prices": Exporter("the prices in use, to edit and load again", "-prices.csv", "text/csv", _prices),
    "workspace": Exporter("designs and settings", ".json", "application/json", write_workspace_json),
    "caminos": Exporter("the topology block for that simulator", ".cfg", "text/plain", _caminos, one_design=True),
}
