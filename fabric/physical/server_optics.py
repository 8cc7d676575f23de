"""The part of a bill's power that is drawn in servers' cages, and which their own power therefore holds already."""

from collections.abc import Iterable

import numpy as np

from fabric.model.articles import Article
from fabric.model.prices import Prices
from fabric.model.wiring import Role
from fabric.physical.cabling import Cabling
from fabric.physical.installation import Installation


def counted_optics_kw(to_nodes: Cabling, prices: Prices) -> float:
    """From the quick count of the tier that reaches the nodes."""
    cables = [(article, amount) for article, amount in to_nodes.articles.items() if article.part.kind == "cable"]
    return _kw([*cables, *to_nodes.tail_modules.items()], prices)


def installed_optics_kw(installation: Installation, prices: Prices) -> float:
    modules, is_server = installation.modules, installation.devices.role == Role.NODE
    cables = installation.cables.item[is_server[installation.links.a.device[installation.first_links]]]
    amounts = np.bincount(np.concatenate([cables, modules.item[is_server[modules.device]]])).tolist()
    return _kw(((installation.items[item].article, amount) for item, amount in enumerate(amounts)), prices)


def _kw(amounts: Iterable[tuple[Article, int]], prices: Prices) -> float:
    """An active cable draws half its power at each end."""
    return sum(
        amount * (article.figure(prices, "watts") or 0) / (2000 if article.part.kind == "cable" else 1000)
        for article, amount in amounts
    )
