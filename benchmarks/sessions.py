"""Twenty sessions moving a slider at once, against one alone.

python -m benchmarks.sessions [MOVES]

The clients speak the browser's protocol and draw nothing: twenty browsers would measure the
machine they share with the server. Reading the server's memory needs Linux.
"""

import asyncio
import os
import random
import sys
import time
from pathlib import Path
from statistics import quantiles

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from tests.support.browser import serving

SESSIONS, TARGET = 20, 4
PAUSE_S = (0.5, 2.5)
MOST_GROWTH = 1.1


async def _run(socket: ClientConnection, request: BackMsg) -> tuple[str, str]:
    """The headline, and the id of the Leaves slider, once the whole page has come."""
    await socket.send(request.SerializeToString())
    headline = slider = ""
    async for data in socket:
        message = ForwardMsg.FromString(data)
        element = message.delta.new_element
        headline = headline or element.heading.body
        if element.slider.label == "Leaves":
            slider, request.rerun_script.fragment_id = element.slider.id, message.delta.fragment_id
        if message.WhichOneof("type") == "script_finished":
            break
    return headline, slider


async def _session(url: str, down: int, moves: int, seed: int) -> list[float]:
    """Seconds for each move. Every session has its own down ports, so another's design would show."""
    chance, request, seconds = random.Random(seed), BackMsg(), []
    request.rerun_script.query_string = f"radix=64&down={down}"
    async with connect(url.replace("http", "ws") + "/_stcore/stream", max_size=None, proxy=None) as socket:
        _, slider = await _run(socket, request)
        state = request.rerun_script.widget_states.widgets.add(id=slider)
        for _ in range(moves):
            await asyncio.sleep(chance.uniform(*PAUSE_S))
            leaves = chance.randint(2, 64)
            state.string_array_value.data[:] = [str(leaves)]
            start = time.perf_counter()
            headline, _ = await _run(socket, request)
            seconds.append(time.perf_counter() - start)
            if not headline.startswith(f"{down * leaves:,} nodes"):
                sys.exit(f"A session with {leaves} leaves of {down} nodes was shown: {headline}")
    return seconds


async def _p95_ms(url: str, sessions: int, moves: int, seed: int) -> float:
    times = await asyncio.gather(*(_session(url, 24 + n, moves, seed + n) for n in range(sessions)))
    return 1000 * quantiles([each for session in times for each in session], n=20)[-1]


def _server_mbyte() -> float:
    server = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()[0]
    return int(Path(f"/proc/{server}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def main(moves: int = 20) -> int:
    with serving() as url:
        asyncio.run(_p95_ms(url, 1, 3, seed=0))
        alone = asyncio.run(_p95_ms(url, 1, moves, seed=1))
        rounds = [(asyncio.run(_p95_ms(url, SESSIONS, moves, 100 * n)), _server_mbyte()) for n in (1, 2, 3)]
    print(f"One session: 95th percentile {alone:.0f} ms to the whole page")
    for p95, mbyte in rounds:
        print(f"{SESSIONS} sessions: {p95:.0f} ms = {p95 / alone:.1f}× (target {TARGET}×); server {mbyte:.0f} MB")
    is_flat = rounds[-1][1] <= MOST_GROWTH * rounds[-2][1]
    return 0 if is_flat and max(p95 for p95, _ in rounds) <= TARGET * alone else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
