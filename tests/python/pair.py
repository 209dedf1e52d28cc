"""What the tests share. No wait is asserted to be short: `LONG` only ends one that hangs."""

import asyncio
import subprocess
import sys
import tempfile
import unittest

import taut

ANY_PORT = "127.0.0.1:0"
LONG = 60


class Pair(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self) -> None:
        asyncio.get_running_loop().set_debug(False)
        self.a = await taut.Node(name="a", bind=ANY_PORT, preset="patient").__aenter__()
        self.b = taut.Node(name="b", bind=ANY_PORT, preset="patient", join=self.a.address)
        await self.b.__aenter__()
        self.addAsyncCleanup(self.a.close)
        self.addAsyncCleanup(self.b.close)

    async def subscribe(self, topic: str, latest: bool = False) -> taut.Subscription:
        subscription = self.b.subscribe(topic, latest=latest)
        await asyncio.wait_for(self.a.wait_for_subscribers(topic), LONG)
        return subscription


def run_python(*arguments: str) -> subprocess.CompletedProcess[str]:
    """Outside the checkout."""
    with tempfile.TemporaryDirectory() as elsewhere:
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=elsewhere, capture_output=True, text=True, timeout=600)
