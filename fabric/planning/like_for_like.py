"""Designs brought to one scope, so that the difference in their money is that of their fabrics."""

from collections.abc import Sequence
from typing import NamedTuple

from fabric.model.cluster import COMPUTE, ROLES
from fabric.planning.study import Study


class LikeForLike(NamedTuple):
    """`studies` are in the order given. `left_out` has the roles of the networks that only some designs pay for."""

    studies: list[Study]
    left_out: list[str]
    is_taken_finished: bool


def like_for_like(studies: Sequence[Study]) -> LikeForLike:
    """Drop the other networks unless all designs have the same, and take the last phase if that gives one size."""
    left_out = unshared_roles(studies)
    taken = list(studies)
    if left_out:
        taken = [each.varied(cluster_blueprint=None, cluster_spec=None) if each.cluster else each for each in taken]
    if is_taken_finished := _differ_only_by_phase(taken):
        taken = [study.varied(phase_shown=None) if study.sizing.whole else study for study in taken]
    return LikeForLike(taken, left_out, is_taken_finished)


def have_one_scope(studies: Sequence[Study]) -> bool:
    """Whether the designs' bills can be compared as they stand."""
    return not (unshared_roles(studies) or _differ_only_by_phase(studies))


def _differ_only_by_phase(studies: Sequence[Study]) -> bool:
    shown = {study.sizing.node_count for study in studies}
    return len(shown) > len({study.sizings[-1].node_count for study in studies}) == 1


def unshared_roles(studies: Sequence[Study]) -> list[str]:
    """List the roles for which some of the designs have a network, and others have none."""
    roles = [
        {role for network in study.networks for role in network.roles} if study.cluster else {COMPUTE}
        for study in studies
    ]
    return [role for role in ROLES if len({role in own for own in roles}) > 1]
