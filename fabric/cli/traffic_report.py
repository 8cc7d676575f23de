"""Everything that `traffic` reports, and its JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from fabric.cli.terminal import Status, table, with_flags
from fabric.model.findings import Finding
from fabric.model.units import RateUnit
from fabric.planning.checkpoint import Checkpoint, estimate_checkpoint
from fabric.planning.resilience import network_traffic
from fabric.planning.workspace import Workspace
from fabric.traffic.failures import PERCENTILES, TrialSummary
from fabric.traffic.loads import LinkUse
from fabric.traffic.paths import PathCensus, path_census
from fabric.traffic.scenario import Scenario
from fabric.traffic.study import Progress, Run, TrafficStudy
from fabric.traffic.survey import inferred_blocks_note
from fabric.traffic.worst import Worst

if TYPE_CHECKING:
    from fabric.planning.audit.built import ImportedFabric

_LINKS_LISTED = 10


@dataclass(frozen=True)
class Report:
    """A run, with the studies that were asked for on top of its failures."""

    run: Run
    findings: list[Finding]
    worst: dict[str, Worst] | None
    trials: list[TrialSummary]
    paths: PathCensus | None
    checkpoint: Checkpoint | None = None

    def as_table(self, unit: RateUnit) -> str:
        from fabric.views.traffic import tables

        traffic = self.run.traffic
        sections = (
            tables.tier_rows(traffic),
            tables.hottest_rows(traffic, unit),
            tables.worst_rows(self.worst or {}, unit),
            tables.trial_rows(self.trials, unit),
            tables.path_rows(self.paths) if self.paths else [],
        )
        blocks = [table(tables.figure_rows(self.run, unit)), tables.method_text(self.run, unit)]
        if self.checkpoint:
            from fabric.views.cluster.tables import checkpoint_text

            blocks.append(checkpoint_text(self.checkpoint, unit))
        blocks += [table(rows) for rows in sections if len(rows) > 1]
        blocks.append("\n".join(f"{finding.level.capitalize()}: {with_flags(finding)}" for finding in self.findings))
        return "\n\n".join(blocks).rstrip()

    def as_dict(self) -> dict[str, Any]:
        run, traffic, network = self.run, self.run.traffic, self.run.study.network
        cut, survey, (max_hops, mean_hops) = run.study.cut, run.whole.survey, run.study.hops or (None, None)
        hashing = traffic.hashing
        figures = asdict(traffic.scenario) | {
            "failed": list(run.failed),
            "rate_gbyte_s": traffic.rate_gbyte_s,
            "unreachable_endpoints": network.unreachable_endpoints,
            "survivor_rate_gbyte_s": traffic.survivor_gbyte_s,
            "rate_is": traffic.rate_is,
            "rate_upper_gbyte_s": traffic.ceiling_gbyte_s,
            "slowest_rate_gbyte_s": traffic.survivor_gbyte_s,
            "mean_rate_gbyte_s": hashing.mean_gbyte_s if hashing else None,
            "flows_are": ("a sample" if hashing.is_sample else "all") if hashing else None,
            "fabric_rate_gbyte_s": traffic.fabric_gbyte_s,
            "intact_rate_gbyte_s": (run.intact or traffic).survivor_gbyte_s,
            "min_cut_lower_gbyte_s": cut.lower_gbyte_s,
            "min_cut_upper_gbyte_s": cut.upper_gbyte_s,
            "max_hops": max_hops,
            "mean_hops": mean_hops,
            "node_count": survey.node_count,
            "nameless_adapter_count": survey.nameless_adapter_count,
            "endpoint_count": network.endpoint_count,
            "sender_count": traffic.sender_count,
            "switch_count": network.switch_count,
            "switch_link_count": len(network.layout.switch_links),
            "failed_link_count": int(np.count_nonzero(network.down)),
            "worst_leaf_oversubscription": survey.max_oversubscription,
            "bottleneck_tier": traffic.bottleneck_tier,
            "bottleneck_count": len(traffic.bottlenecks),
            "bottlenecks": list(map(_link, traffic.describe(traffic.bottlenecks[:_LINKS_LISTED]))),
            "hottest_links": list(map(_link, traffic.describe(traffic.hottest(_LINKS_LISTED)))),
            "tier_loads": [asdict(tier) for tier in traffic.tiers],
            "warnings": [str(finding) for finding in self.findings if finding.level == "warning"],
            "notes": [str(finding) for finding in self.findings if finding.level == "note"],
            "min_cut_side": [network.layout.wiring.names[device] for device in cut.side.tolist()],
        }
        if self.worst is not None:
            figures["worst"] = {part: _worst(worst) for part, worst in self.worst.items()}
        if written := self.checkpoint:
            figures["checkpoint"] = written._asdict() | {"gbyte_s": written.gbyte_s, "seconds": written.seconds}
        if self.trials:
            figures["random_failures"] = list(map(_trials, self.trials))
        if self.paths is not None:
            figures["max_switch_hops"] = self.paths.max_switch_hops
            figures["paths"] = [
                {"hops": hops, "shortest_path_count": paths, "leaf_pair_count": pairs}
                for (hops, paths), pairs in self.paths.leaf_pairs.items()
            ]
        return {key: _tidy(value) for key, value in figures.items()}


def make_report(
    source: "Workspace | ImportedFabric",
    scenario: Scenario,
    failed: Sequence[str],
    shares: Sequence[float],
    trials: int,
    *,
    worst: bool,
    paths: bool,
    status: Status,
    network: str | None = None,
    checkpoint_gbyte: float | None = None,
) -> Report:
    def progress(noun: str) -> Progress:
        return lambda done, total: status(f"{noun} {done + 1:,} of {total:,}")

    checkpoint = None
    if isinstance(source, Workspace):
        study = source.study(source.designs[0])
        whole, findings = network_traffic(study.only(network), source.naming), study.findings
        if checkpoint_gbyte:
            checkpoint = estimate_checkpoint(study, checkpoint_gbyte)
    else:
        from fabric.views.traffic.weak_spots import as_found_in

        whole = TrafficStudy.of(source.wiring)
        weak_spots = (as_found_in(source, spot) for spot in whole.survey.weak_spots)
        findings = [*source.findings, *weak_spots, *inferred_blocks_note(whole.network.layout, scenario)]
    run = whole.run(scenario, failed)
    return Report(
        run,
        findings,
        worst=run.study.worst(scenario, progress("Failure")) if worst else None,
        trials=run.study.trials(scenario, shares, trials, progress("Trial")),
        paths=path_census(run.study.network) if paths else None,
        checkpoint=checkpoint,
    )


def _link(use: LinkUse) -> dict[str, Any]:
    return {
        "from": use.source,
        "to": use.target,
        "tier": use.tier,
        "load_gbyte_s": use.load_gbyte_s,
        "utilisation": use.utilisation,
    }


def _worst(worst: Worst) -> dict[str, Any]:
    return {
        "name": worst.suspect.name,
        "unreachable_endpoints": worst.outcome.unreachable_endpoints,
        "survivor_rate_gbyte_s": worst.outcome.survivor_gbyte_s,
        "loss_share": worst.loss,
        "loss_is": worst.loss_is,
        "search": worst.suspect.search,
    }


def _trials(summary: TrialSummary) -> dict[str, Any]:
    keys = [f"p{percentile}" for percentile in PERCENTILES]
    return {
        "failed_link_percent": summary.share * 100,
        "failed_link_count": summary.failed_links,
        "trial_count": summary.trials,
        "survivor_rate_gbyte_s": dict(zip(keys, summary.survivor_gbyte_s, strict=True)),
        "unreachable_endpoints": dict(zip(keys, summary.unreachable_endpoints, strict=True)),
        "loss_share": dict(zip(keys, summary.loss, strict=True)),
    }


def _tidy(value: Any) -> Any:
    """12.5 for 12.499999999999996, at any depth."""
    if isinstance(value, dict):
        return {key: _tidy(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_tidy, value))
    return float(f"{value:.10g}") if isinstance(value, float) else value
