"""The example fleet, sealed and on loopback sockets, behind a radio that the test controls."""

import asyncio
import collections
import os
import socket
import sys
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path

import taut

STATION = Path(__file__).parents[2] / "native/examples/fleet/station.py"
ROBOT = os.environ.get("TAUT_FLEET_ROBOT", "")
NAMES = ["station", "r1", "r2"]
Address = tuple[str, int]


def bound_socket() -> socket.socket:
    """At a loopback address of this process's own, where a free port stays free."""
    made = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    made.bind((socket.inet_ntoa((0x7F800000 + os.getpid()).to_bytes(4, "big")), 0))
    made.setblocking(False)
    return made


class Radio:
    """Each member advertises a socket of the radio's. All share one queue of 300 ms."""

    def __init__(self) -> None:
        self.bits_per_second = 20e6
        self.has_seen_plaintext = False
        self.out_of_range: set[str] = set()
        self.fronts = {name: bound_socket() for name in NAMES}
        held = {name: bound_socket() for name in NAMES}
        self.homes: dict[str, Address] = {name: one.getsockname() for name, one in held.items()}
        self._names = {home: name for name, home in self.homes.items()}
        self._free_at = 0.0
        self._loop = asyncio.get_running_loop()
        for name in NAMES:
            held[name].close()
            self._loop.add_reader(self.fronts[name], self._carry, name)

    def close(self) -> None:
        for front in self.fronts.values():
            self._loop.remove_reader(front)
            front.close()

    def _carry(self, to: str) -> None:
        datagram, source = self.fronts[to].recvfrom(65536)
        self.has_seen_plaintext |= b"station" in datagram or b"robot/r" in datagram
        sender, now = self._names.get(source), self._loop.time()
        if sender and not {sender, to} & self.out_of_range and self._free_at < now + 0.3:
            self._free_at = max(self._free_at, now) + 8 * len(datagram) / self.bits_per_second
            self._loop.call_at(self._free_at + 0.01, self._hand_over, sender, to, datagram)

    def _hand_over(self, sender: str, to: str, datagram: bytes) -> None:
        if self.fronts[sender].fileno() >= 0:
            self.fronts[sender].sendto(datagram, self.homes[to])


def text_of(address: Address) -> str:
    return f"{address[0]}:{address[1]}"


@unittest.skipUnless(ROBOT, "TAUT_FLEET_ROBOT does not name the program fleet_robot")
class Fleet(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self) -> None:
        asyncio.get_running_loop().set_debug(False)
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.key = Path(folder.name, "mesh.key")
        self.key.write_text(taut.generate_key())
        self.radio = Radio()
        self.addCleanup(self.radio.close)
        self.lines: dict[str, list[list[str]]] = {name: [] for name in NAMES}
        self.running: dict[str, tuple[asyncio.subprocess.Process, asyncio.Task[None]]] = {}

    async def asyncTearDown(self) -> None:
        for name in list(self.running):
            await self.kill(name)

    async def start(self, name: str) -> None:
        home, front = text_of(self.radio.homes[name]), self.radio.fronts[name].getsockname()
        if name == "station":
            command = [sys.executable, str(STATION), str(self.key), home]
        else:
            station = text_of(self.radio.fronts["station"].getsockname())
            command = [ROBOT, name, str(self.key), home, station]
        process = await asyncio.create_subprocess_exec(
            *command, text_of(front), stdout=asyncio.subprocess.PIPE
        )

        async def read() -> None:
            assert process.stdout
            async for line in process.stdout:
                self.lines[name].append(line.decode().replace("'", "").split())

        self.running[name] = process, asyncio.create_task(read())

    async def kill(self, name: str) -> None:
        process, reader = self.running.pop(name)
        process.kill()
        await asyncio.gather(process.wait(), reader)

    async def sees(self, count: int, wanted: Callable[[list[str]], bool]) -> None:
        """Waits until the station has printed that many more such lines."""
        start, limit = len(self.lines["station"]), asyncio.get_running_loop().time() + 90
        while sum(map(wanted, self.lines["station"][start:])) < count:
            self.assertLess(asyncio.get_running_loop().time(), limit, self.lines["station"][-20:])
            await asyncio.sleep(0.05)

    async def sees_at_work(self, *robots: str) -> None:
        await asyncio.gather(
            *(self.sees(3, lambda line, r=r: line == ["frame", r, "30000"]) for r in robots),
            *(self.sees(3, lambda line, r=r: line[1::2] == [r, "Replied"]) for r in robots),
        )

    async def test_every_commands_result_is_true(self) -> None:
        for name in NAMES:
            await self.start(name)
        await self.sees_at_work("r1", "r2")

        self.radio.bits_per_second = 800e3  # A third of what the cameras give.
        await self.sees_at_work("r1", "r2")

        self.radio.out_of_range.add("r2")
        await self.sees(2, lambda line: line[1::2] == ["r2", "NotRun"])
        await self.sees_at_work("r1")
        self.radio.out_of_range.clear()
        await self.sees_at_work("r2")

        await self.kill("r1")
        await self.sees(1, lambda line: line[1::2] in (["r1", "Unknown"], ["r1", "NotRun"]))
        await self.start("r1")
        await self.sees_at_work("r1", "r2")
        await self.asyncTearDown()

        self.assertFalse(self.radio.has_seen_plaintext)
        moves = collections.Counter((r, line[2]) for r in NAMES[1:] for line in self.lines[r])
        self.assertEqual(set(moves.values()), {1})
        allowed = {"Replied": [1], "NotRun": [0], "Unknown": [0, 1]}
        for _, robot, place, result in (x for x in self.lines["station"] if x[0] == "command"):
            self.assertIn(moves[robot, place], allowed[result], f"{robot} {place} {result}")
