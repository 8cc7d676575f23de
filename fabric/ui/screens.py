"""The app's pages. Their URLs are part of the public interface."""

from dataclasses import dataclass
from pathlib import Path

from fabric.model.paths import APP_ROOT


@dataclass(frozen=True)
class Screen:
    """`families` are those whose designs this page edits; `view_keys` are its own URL parameters."""

    title: str
    script: str
    url_path: str
    families: tuple[str, ...] = ()
    view_keys: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        return APP_ROOT / "pages" / self.script


FAT_TREE = Screen("Fat tree", "fat_tree.py", "", ("fat-tree",), ("tab",))
MEGAFLY = Screen("Megafly", "megafly.py", "megafly", ("megafly", "dragonfly"), ("tab", "from", "to"))
NODES = Screen("GPU nodes", "nodes.py", "nodes", view_keys=("tab", "pick", "busy", "beside"))
CLUSTER = Screen(
    "Cluster",
    "cluster.py",
    "cluster",
    view_keys=("gpus", "message", "reduce", "collective", "show", "tensor", "pipeline"),
)
MIX_KEYS = ("mix", "load", "jobs", "seed", "sacct")
JOBS = Screen("Jobs", "jobs.py", "jobs", view_keys=("tab", "sbatch", "cluster", "site", *MIX_KEYS))
COMPARE = Screen("Compare", "compare.py", "compare", view_keys=("run", *MIX_KEYS))
COST = Screen("Cost", "cost.py", "cost", view_keys=("tab",))
FIND = Screen(
    "Find",
    "find.py",
    "find",
    view_keys=("size", "in", "type", "grow", "by", "least", "allow", "families", "budget", "kw", "point"),
)
TRAFFIC = Screen("Traffic", "traffic.py", "traffic", view_keys=("pattern", "routing", "subset", "seed", "fail", "tab"))
EXPORT = Screen(
    "Export",
    "export.py",
    "export",
    view_keys=("design", "previous", "node_names", "switch_names", "subnet", "slurm_topology"),
)
AUDIT = Screen("Audit", "audit.py", "audit", view_keys=("design", "node_names", "switch_names"))
SCREENS = (
    FAT_TREE,
    MEGAFLY,
    NODES,
    CLUSTER,
    TRAFFIC,
    JOBS,
    COST,
    FIND,
    COMPARE,
    EXPORT,
    AUDIT,
)


def screen_for(family: str) -> Screen:
    return next(screen for screen in SCREENS if family in screen.families)
