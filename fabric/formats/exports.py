"""The formats of `export`. Each turns a request into text, bytes, or a folder of texts by name."""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from fabric.formats.bom_csv import bom_notes, write_bom_csv
from fabric.formats.networking.addresses_csv import addresses_notes, addresses_refusal, write_addresses_csv
from fabric.formats.networking.frr import frr_notes, frr_refusal, write_frr
from fabric.formats.networking.netbox import netbox_notes, netbox_readme, netbox_refusal, write_netbox
from fabric.formats.request import ExportOptions, ExportRequest
from fabric.formats.saved.design_csv import write_design_csv
from fabric.formats.saved.price_csv import write_price_csv
from fabric.formats.saved.workspace_json import write_workspace_json
from fabric.formats.site_csv import (
    cabling_notes,
    height_notes,
    installation_refusal,
    trunks_refusal,
    write_phases_csv,
    write_racks_csv,
    write_trunks_csv,
)
from fabric.formats.slurm.write import slurm_notes, slurm_refusal, write_slurm
from fabric.formats.table import csv_bytes
from fabric.formats.wirings.caminos import caminos_refusal, write_caminos
from fabric.formats.wirings.changes_csv import changes_refusal, write_changes_csv
from fabric.formats.wirings.columns import write_columns
from fabric.formats.wirings.graphml import write_graphml
from fabric.formats.wirings.ibsim import ibsim_notes, ibsim_refusal, write_ibsim
from fabric.formats.wirings.pull_lists import pull_lists_notes, pull_lists_readme, pull_lists_refusal, write_pull_lists
from fabric.model.errors import FabricError
from fabric.planning.workspace import Workspace
from fabric.topologies import wiring_refusal

Content = str | bytes | dict[str, str]

_CSV, _TEXT, _ZIP = "text/csv", "text/plain", "application/zip"
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Exporter:
    """`one_design` formats cover one design only. Those that list links take time on a large fabric.

    Without making the file, `refusal` says why there is none, and `notes` what its user should know.
    A zip travels without its notes, so it holds the `readme`, if there is one.
    A format that `follows_phase` holds the cluster as it stands after the phase shown.
    """

    summary: str
    file_suffix: str
    mime: str
    make: Callable[[ExportRequest], Content]
    one_design: bool = False
    lists_links: bool = False
    refusal: Callable[[ExportRequest], str] = lambda _: ""
    notes: Callable[[ExportRequest], list[str]] = lambda _: []
    readme: Callable[[ExportRequest], str] = lambda _: ""
    follows_phase: bool = True

    @property
    def is_text(self) -> bool:
        return not self.file_suffix.endswith((".zip", ".xlsx"))

    def file_name(self, title: str, request: ExportRequest | None = None) -> str:
        """A file of an early phase or of one network says so, lest it pass for the whole cluster's."""
        scope = self._scope(request) if request else []
        return "-".join(filter(None, [_slug(title) or "design", *map(_slug, scope)])) + self.file_suffix

    def _scope(self, request: ExportRequest) -> list[str]:
        if not self.follows_phase or (not self.one_design and request.workspace.designs[1:]):
            return []
        design = (self.one_design and request.choices.design) or request.workspace.designs[0]
        # The design pages name their files on every move of a slider, so most are spared the study.
        if not (design.phase_shown or request.choices.network):
            return []
        try:
            study = request.study if self.one_design else request.workspace.study(design)
        except FabricError:
            return []
        return [f"phase {study.phase}" * (study.phase < len(study.sizings)), study.network or ""]

    def write(self, workspace: Workspace, choices: ExportOptions | None = None) -> Content:
        return self.make(ExportRequest(workspace, choices or ExportOptions()))

    def file_bytes(self, workspace: Workspace, choices: ExportOptions | None = None) -> bytes:
        request = ExportRequest(workspace, choices or ExportOptions())
        return self.encoded(self.make(request), request)

    def encoded(self, content: Content, request: ExportRequest) -> bytes:
        """The bytes of the file. A folder becomes a zip."""
        if isinstance(content, str):
            return csv_bytes(content) if self.mime == _CSV else content.encode()
        if isinstance(content, bytes):
            return content
        readme = self.readme(request)
        return _zipped({"README.txt": readme} | content if readme else content)


def _slug(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", text).strip("-")[:60]


def _zipped(files: dict[str, str]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, text in files.items():
            entry = zipfile.ZipInfo(name)
            # Readable by all once unpacked, as Slurm's own user needs.
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def _designs(request: ExportRequest) -> str:
    return write_design_csv(request.workspace)


def _workspace(request: ExportRequest) -> str:
    return write_workspace_json(request.workspace)


def _prices(request: ExportRequest) -> str:
    return write_price_csv(request.workspace.prices, request.workspace.parts())


def _report(request: ExportRequest) -> str:
    # This loads Plotly, by way of the drawings; no other format should wait for it.
    from fabric.formats.report.write import write_report

    return write_report(request)


def _workbook(request: ExportRequest) -> bytes:
    from fabric.formats.workbook.write import write_workbook

    return write_workbook(request)


def _too_large(request: ExportRequest) -> str:
    return wiring_refusal(request.study.sizing)


_of_wiring = partial(Exporter, one_design=True, lists_links=True, refusal=_too_large)

EXPORTERS = {
    "html": Exporter("one report that opens offline, prints, and loads back", "-report.html", "text/html", _report),
    "xlsx": Exporter("designs, comparison, bills and one design's cables", ".xlsx", _XLSX, _workbook, lists_links=True),
    "designs": Exporter("inputs and figures, one design a row", ".csv", _CSV, _designs),
    "workspace": Exporter("designs and settings", ".json", "application/json", _workspace, follows_phase=False),
    "bom": Exporter(
        "the bill of materials",
        "-bom.csv",
        _CSV,
        lambda request: write_bom_csv(request.study.bill),
        one_design=True,
        refusal=lambda request: request.study.bill.refusal,
        notes=bom_notes,
    ),
    "prices": Exporter("the prices in use, to edit and load again", "-prices.csv", _CSV, _prices, follows_phase=False),
    "links": _of_wiring(
        "every link, port to port",
        "-links.csv",
        _CSV,
        lambda request: write_columns(request.cables),
        notes=cabling_notes,
    ),
    "pull-lists": _of_wiring(
        "a list of cables for each rack",
        "-pull-lists.zip",
        _ZIP,
        write_pull_lists,
        notes=pull_lists_notes,
        readme=pull_lists_readme,
        refusal=pull_lists_refusal,
    ),
    "changes": _of_wiring(
        "the devices and cables to change since an earlier revision or phase",
        "-changes.csv",
        _CSV,
        write_changes_csv,
        refusal=changes_refusal,
    ),
    "racks": _of_wiring(
        "every device with its rack, height and kW",
        "-racks.csv",
        _CSV,
        write_racks_csv,
        refusal=installation_refusal,
        notes=height_notes,
    ),
    "trunks": _of_wiring(
        "the fibres between each pair of halls", "-trunks.csv", _CSV, write_trunks_csv, refusal=trunks_refusal
    ),
    "phases": _of_wiring(
        "each phase's cost and recabling, spines first and as needed",
        "-phases.csv",
        _CSV,
        write_phases_csv,
        refusal=installation_refusal,
        follows_phase=False,
    ),
    "netbox": _of_wiring(
        "import files for NetBox: racks, devices, cables and addresses",
        "-netbox.zip",
        _ZIP,
        write_netbox,
        notes=netbox_notes,
        readme=netbox_readme,
        refusal=netbox_refusal,
    ),
    "addresses": _of_wiring(
        "every IP address and ASN",
        "-addresses.csv",
        _CSV,
        write_addresses_csv,
        notes=addresses_notes,
        refusal=addresses_refusal,
    ),
    "frr": _of_wiring(
        "each switch's BGP configuration for FRR, and a containerlab file",
        "-frr.zip",
        _ZIP,
        write_frr,
        notes=frr_notes,
        refusal=frr_refusal,
    ),
    "slurm": Exporter(
        "Slurm's topology, gres.conf and node lines",
        "-slurm.zip",
        _ZIP,
        write_slurm,
        one_design=True,
        notes=slurm_notes,
        refusal=slurm_refusal,
    ),
    "ibsim": _of_wiring(
        "a net file for ibsim and OpenSM", ".net", _TEXT, write_ibsim, notes=ibsim_notes, refusal=ibsim_refusal
    ),
    "graphml": _of_wiring(
        "the wiring for networkx and Gephi",
        ".graphml",
        "application/xml",
        lambda request: write_graphml(request.wiring, request.study.design.name),
    ),
    "caminos": Exporter(
        "the topology block for that simulator",
        ".cfg",
        _TEXT,
        lambda request: write_caminos(request.study.sizing),
        one_design=True,
        refusal=lambda request: caminos_refusal(request.study.sizing),
    ),
}
