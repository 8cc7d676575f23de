"""Racks in rows and halls: their places, their names and the routes between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fabric.model.errors import FabricError
from fabric.model.limits import MAX_HALLS
from fabric.model.numbers import ceil_div
from fabric.model.site import Site
from fabric.model.units import number
from fabric.model.wiring import Ints
from fabric.physical.media import grades_of, route_m


@dataclass(frozen=True, eq=False)
class Halls:
    """Racks count from 0 along rows that turn at their ends, hall after hall. `starts` has each hall's first rack.

    Fibres leave a hall at its first rack, and all halls are the site's `hall_distance_m` apart.
    """

    site: Site
    rack_count: int
    row_racks: int
    starts: tuple[int, ...] = (0,)

    @property
    def hall_count(self) -> int:
        return len(self.starts)

    @cached_property
    def racks_by_hall(self) -> list[int]:
        return [end - start for start, end in zip(self.starts, (*self.starts[1:], self.rack_count), strict=True)]

    @property
    def columns(self) -> int:
        """The racks in a row of the largest hall."""
        return min(self.row_racks, max(self.racks_by_hall))

    @property
    def rows(self) -> int:
        """The rows of the largest hall."""
        return ceil_div(max(self.racks_by_hall), self.row_racks)

    @cached_property
    def hall(self) -> Ints:
        """Each rack's hall, from 0."""
        return np.repeat(np.arange(self.hall_count, dtype=np.int32), self.racks_by_hall)

    @cached_property
    def positions(self) -> tuple[Ints, Ints]:
        """Each rack's row and column in its hall."""
        racks = np.arange(self.rack_count, dtype=np.int32)
        if self.hall_count > 1:
            racks -= np.repeat(self.starts, self.racks_by_hall)
        row, step = np.divmod(racks, self.row_racks)
        return row, np.where(row % 2, self.row_racks - 1 - step, step)

    @cached_property
    def rack_names(self) -> NDArray[Any]:
        """`R03-12` is the twelfth place of the third row, and `H2-R03-12` the same in the second of several halls."""
        wide, deep = (max(2, len(str(most))) for most in (self.columns, self.rows))
        digits = len(str(self.hall_count))
        halls = [f"H{hall + 1:0{digits}}-" * (self.hall_count > 1) for hall in range(self.hall_count)]
        places = zip(self.hall.tolist(), *(each.tolist() for each in self.positions), strict=True)
        names = [f"{halls[hall]}R{row + 1:0{deep}}-{column + 1:0{wide}}" for hall, row, column in places]
        return np.array(names, dtype=object)

    @cached_property
    def _grades_by_steps(self) -> Ints:
        return grades_of(route_m(self.site, np.arange(self.rows)[:, None], np.arange(self.columns))).ravel()

    @cached_property
    def _to_exit_m(self) -> NDArray[Any]:
        row, column = self.positions
        return row * self.site.row_pitch_m + column * self.site.rack_width_m + self.site.to_tray_m

    def route_m(self, a: Any, b: Any) -> NDArray[Any]:
        """The length of the routes between racks."""
        row, column = self.positions
        within = route_m(self.site, abs(row[a] - row[b]), abs(column[a] - column[b]))
        between = self._to_exit_m[a] + self._to_exit_m[b] + self.site.hall_distance_m
        return np.where(self.hall[a] == self.hall[b], within, between)

    @cached_property
    def _routes_by_shift(self) -> tuple[Ints, NDArray[Any]]:
        """A number for each rack, and the route within a hall for each difference of two, from the end if negative."""
        (row, column), width = self.positions, 2 * self.row_racks
        rows, columns = np.arange(-self.rows, self.rows), np.arange(-self.row_racks, self.row_racks)
        routes = route_m(self.site, abs(rows)[:, None], abs(columns)).ravel()
        return row.astype(np.int64) * width + column, np.roll(routes, -self.rows * width - self.row_racks)

    def nearest(self, rack: int, among: Ints) -> int:
        """The place in `among`, which are of the same hall, of the first rack with the shortest route."""
        numbers, routes = self._routes_by_shift
        return int(routes.take(numbers.take(among) - numbers[rack]).argmin())

    def grades(self, a: Ints, b: Ints, among: Ints | None = None) -> Ints:
        """The grades of the routes between racks, or between places of `among`."""
        if self.hall_count > 1:
            a, b = (a, b) if among is None else (among[a], among[b])
            return np.asarray(grades_of(self.route_m(a, b)) + (self.hall[a] != self.hall[b]))
        row, column = self.positions if among is None else (places.take(among) for places in self.positions)
        steps = abs(row.take(a) - row.take(b)) * self.columns + abs(column.take(a) - column.take(b))
        return np.asarray(self._grades_by_steps.take(steps))

    def cut_to(self, rack_count: int) -> "Halls":
        """The first racks alone."""
        return replace(self, rack_count=rack_count, starts=tuple(start for start in self.starts if start < rack_count))

    def extended(self, rack_kw: NDArray[Any]) -> "Halls":
        """Add racks at the end, in further halls where the last is full. `rack_kw` covers old and new racks."""
        last = self.starts[-1]
        more = hall_starts(self.site, rack_kw[last:], [np.arange(self.rack_count - last, len(rack_kw) - last)])
        return replace(self, rack_count=len(rack_kw), starts=(*self.starts[:-1], *(last + start for start in more)))


def hall_starts(site: Site, rack_kw: NDArray[Any], seams: Sequence[Ints]) -> tuple[int, ...]:
    """Fill one hall after another. `seams` list the racks at which one may end, the most welcome kind first.

    What lies between two seams goes whole into the next hall, unless it is too large for any.
    """
    total, running_kw = len(rack_kw), np.concatenate([[0], np.cumsum(rack_kw)])

    def end_from(start: int) -> int:
        end = min(total, start + (site.hall_racks or total))
        if site.hall_mw:
            end = min(
                end, int(np.searchsorted(running_kw, running_kw[start] + site.hall_mw * 1000 + 1e-6, "right")) - 1
            )
        return end

    starts = [0]
    while (end := end_from(starts[-1])) < total:
        if end == starts[-1]:
            raise FabricError(
                f"A rack of {number(rack_kw[end])} kW is more than a hall's {site.hall_mw:g} MW. "
                "Raise the site's hall power."
            )
        if len(starts) == MAX_HALLS:
            raise FabricError(f"The racks need more than {MAX_HALLS} halls. Raise the site's racks or power of a hall.")
        for places in seams:
            after = int(np.searchsorted(places, end, "right"))
            seam, following = int(places[after - 1]) if after else 0, places[after] if after < len(places) else total
            if seam > starts[-1] and end_from(seam) >= following:
                end = seam
                break
        starts.append(end)
    return tuple(starts)
