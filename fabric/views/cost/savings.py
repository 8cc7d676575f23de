"""What each design saves against the baseline, or what growing from one to the other takes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from fabric.model.units import count, listed, money, two_digit_percent
from fabric.physical.break_even import BreakEven, break_even
from fabric.physical.growth import Growth, growth_bill, is_growth
from fabric.planning.like_for_like import LikeForLike, like_for_like
from fabric.planning.study import Study
from fabric.views.wording import capitalised

_growth_bill = lru_cache(maxsize=64)(growth_bill)


class Savings(NamedTuple):
    """What designs save against the baseline, by name. Each of `growths` goes from the smaller design to the larger."""

    sentences: list[tuple[str, str]]
    assumptions: list[str]
    growths: list[tuple[Study, Study, Growth]]


def savings_against(studies: Sequence[Study], baseline: Study) -> Savings:
    """Set each design against the baseline: by a break-even, or by a growth bill if it is only another size."""
    found = Savings([], [], [])
    for study in studies:
        small, large = sorted((baseline, study), key=lambda each: each.sizing.node_count)
        if is_growth(small.bill, large.bill):
            found.growths.append((small, large, _growth_bill(small.bill, large.bill)))
        elif study is not baseline:
            scope = like_for_like([study, baseline])
            outcome = break_even(*(each.bill for each in scope.studies))
            sentence = outcome if isinstance(outcome, str) else break_even_sentence(outcome)
            found.sentences.append((study.design.name, f"{sentence} {scope_sentences(scope)}".strip()))
            if isinstance(outcome, BreakEven):
                assumed = f"Against the baseline, at {baseline.bill.priced_at}. {_assumptions(outcome)}"
                found.assumptions.extend({assumed} - set(found.assumptions))
    return found


def scope_sentences(scope: LikeForLike) -> str:
    """Say what was set aside to compare like with like; empty if nothing was."""
    sentences = []
    if scope.left_out:
        sentences.append(
            f"Only some designs have {listed(scope.left_out)} networks, so this takes the compute fabrics alone, "
            "without other servers."
        )
    if scope.is_taken_finished:
        sentences.append("It takes each design with all its phases built.")
    return " ".join(sentences)


def break_even_sentence(even: BreakEven) -> str:
    amount, share = money(abs(even.saving), even.currency), two_digit_percent(even.share)
    start = f"Against the baseline scaled to {count(even.size, even.noun)}, it " if even.is_scaled else ""
    if abs(even.saving) < 0.005:
        text = "costs the same."
    elif even.saving > 0:
        text = f"costs {amount} less to buy, {share} of the cluster; loses money if jobs slow by more than {share}."
    else:
        text = f"costs {amount} more to buy, {share} of the cluster; pays if jobs speed up by more than {share}."
    return capitalised(start + text)


def _assumptions(even: BreakEven) -> str:
    return (
        f"The whole cluster costs {money(even.price_each, even.currency, exact=True)} a {even.noun}, with the "
        "baseline's fabric. It is always busy, so slower jobs mean less work for the money. Purchase prices only."
    )
