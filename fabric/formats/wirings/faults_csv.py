"""An audit's faults as a work list."""

from fabric.formats.table import port_cell, write_table
from fabric.planning.audit.result import Audit
from fabric.views.audit.fixes import fixes_of

_COLUMNS = (
    *("fault", "fix", "a_device", "a_port", "b_device", "b_port", "speed_gbit_s", "found_gbit_s"),
    *("step", "label", "a_site_name", "a_rack", "b_site_name", "b_rack"),
)


def write_faults_csv(audit: Audit) -> str:
    """Write the faults in the order of the work. The ends are the design's, but for an unexpected link."""
    rows = []
    for fix in fixes_of(audit):
        kind, (a, b, speed_gbit_s, _), found, label = fix.fault[:4]
        row: list[object] = [kind, str(fix), a.device, port_cell(a.port), b.device, port_cell(b.port)]
        row += [speed_gbit_s or None, (found and found.speed_gbit_s) or None, fix.step, label]
        for device in (a.device, b.device):
            row += [audit.site_names.get(device, device), audit.racks.get(device)]
        rows.append(row)
    return write_table(_COLUMNS, rows)
