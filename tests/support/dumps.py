"""A wiring as ibnetdiscover would print it."""

from collections import defaultdict

_SPEEDS = {50: "1xHDR", 100: "4xEDR", 200: "4xHDR", 400: "4xNDR"}


def _listings(wiring):
    """By device (kind, GUID, description): its ports, each with the peer, the peer's port and the speed."""
    listings = defaultdict(list)
    columns = (wiring.a_device, wiring.a_port, wiring.b_device, wiring.b_port, wiring.speed_gbit_s)
    roles = wiring.roles.tolist()

    def end(device, port):
        if roles[device]:
            return ("SW", f"{0xB000000000000000 + device * 256:x}", f"MF0;{wiring.names[device]}:MQM8700/U1"), port
        return ("CA", f"{0xA000000000000000 + device * 256 + port:x}", f"{wiring.names[device]} mlx5_{port - 1}"), 1

    for a, a_port, b, b_port, speed in zip(*(column.tolist() for column in columns), strict=True):
        one, other = end(a, a_port), end(b, b_port)
        listings[one[0]].append((one[1], *other, _SPEEDS[speed]))
        listings[other[0]].append((other[1], *one, _SPEEDS[speed]))
    return sorted(listings.items(), reverse=True)


def default_dump(wiring):
    lines, letter = ["#", "# Topology file: generated on Mon Jan  5 10:00:00 2026", "#"], {"SW": "S", "CA": "H"}
    for (kind, guid, description), ports in _listings(wiring):
        head, own = ("Switch\t40", "") if kind == "SW" else ("Ca\t1", f"({guid}) ")
        lines += ["", "vendid=0x2c9", "devid=0xd2f0", f"sysimgguid=0x{guid}"]
        lines.append(f'{head} "{letter[kind]}-{guid}"\t\t# "{description}"')
        for port, (peer_kind, peer, peer_description), peer_port, speed in ports:
            far = f'"{letter[peer_kind]}-{peer}"[{peer_port}]' + f"({peer}) " * (peer_kind == "CA")
            lines.append(f'[{port}]{own}\t{far}\t\t# "{peer_description}" lid 7 {speed}')
    return "\n".join(lines) + "\n"


def ports_dump(wiring):
    return "".join(
        f"{kind}     3 {port:2} 0x{guid} {speed[:2]} {speed[2:]} - {peer[0]}     7 {peer_port:2} 0x{peer[1]} "
        f"( '{description}' - '{peer[2]}' )\n"
        for (kind, guid, description), ports in _listings(wiring)
        for port, peer, peer_port, speed in ports
    )
