"""The app's pages. Their URLs are part of the public interface."""

from dataclasses import dataclass
from pathlib import Path

from fabric.model.paths import APP_ROOT
from fabric.topologies import families_laid_out_as


@dataclass(frozen=True)
class Screen:
    """One page of the app. It edits designs of its `families`, and `view_keys` are its own URL parameters."""

    title: str
    script: str
    url_path: str
    families: tuple[str, ...] = ()
    view_keys: tuple[str, ...] = ()

    @property
    def path(self) -> Path:
        return APP_ROOT / "pages" / self.script


FAT_TREE = Screen("Fat tree", "fat_tree.py", "", families_laid_out_as("tree"), ("tab",))
MEGAFLY = Screen("Megafly", "megafly.py", "megafly", families_laid_out_as("groups"), ("tab", "from", "to"))
NODES = Screen("GPU nodes", "nodes.py", "nodes", view_keys=("tab", "pick", "busy", "beside"))
CLUSTER = Screen(
    "Collectives",
    "cluster.py",
    "cluster",
    view_keys=("gpus", "message_gbyte", "reduce", "collective", "show", "tensor", "pipeline"),
)
JOBS = Screen("Jobs", "jobs.py", "jobs", view_keys=("tab", "sbatch", "cluster", "site"))
NETWORKS = Screen("Networks", "networks.py", "networks", view_keys=("tab", "checkpoint_gbyte"))
TRAINING = Screen("Training", "training.py", "training")
COMPARE = Screen("Compare", "compare.py", "compare")
COST = Screen(
    "Cost",
    "cost.py",
    "cost",
    view_keys=(
        "tab",
        "rack",
    ),
)
FIND = Screen(
    "Find",
    "find.py",
    "find",
    view_keys=(
        "size",
        "in",
        "type",
        "grow",
        "by",
        "least",
        "allow",
        "families",
        "attach",
        "budget",
        "kw",
        "point",
        "technology",
        "unusual",
        "all",
        "rank",
    ),
)
TRAFFIC = Screen(
    "Traffic",
    "traffic.py",
    "traffic",
    view_keys=("pattern", "routing", "subset", "seed", "fail", "tab", "network", "receivers"),
)
EXPORT = Screen(
    "Export",
    "export.py",
    "export",
    view_keys=("design", "previous", "plane", "slurm_topology", "slurm_yaml", "network"),
)
AUDIT = Screen(
    "Audit",
    "audit.py",
    "audit",
    view_keys=(
        "design",
        "network",
    ),
)

# The pages of a purchase stand in the bar, in order. The others are folded into two lists.
MENU = {
    "": (FAT_TREE, MEGAFLY, FIND, COST, COMPARE, EXPORT),
    "Cluster": (NODES, NETWORKS),
    "Check": (TRAINING, CLUSTER, TRAFFIC, JOBS, AUDIT),
}
SCREENS = tuple(screen for screens in MENU.values() for screen in screens)

# The design pages have theirs in the toolbar.
NEXT_STEPS: dict[Screen, dict[Screen, str]] = {
    FIND: {COMPARE: "Compare what you pinned"},
    NODES: {CLUSTER: "See the nodes on the fabric", FIND: "Find a fabric for them"},
    NETWORKS: {COST: "See the bill and the racks", TRAFFIC: "Load one network", EXPORT: "Get the cable lists"},
    TRAINING: {COMPARE: "Compare what you pinned", FIND: "Look for a cheaper design"},
    CLUSTER: {TRAINING: "See the days of training", JOBS: "See where jobs land", COST: "See the bill"},
    TRAFFIC: {JOBS: "See where jobs land", COMPARE: "Compare what you pinned"},
    JOBS: {COST: "See the bill", COMPARE: "Compare what you pinned"},
    COST: {FIND: "Look for a cheaper design", COMPARE: "Compare what you pinned"},
    COMPARE: {EXPORT: "Make the report and the cable list"},
    EXPORT: {AUDIT: "Audit the cluster once it is built"},
    AUDIT: {EXPORT: "Get the cable list"},
}


def screen_for(family: str) -> Screen:
    return next(screen for screen in SCREENS if family in screen.families)
