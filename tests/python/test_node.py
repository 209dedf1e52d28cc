import asyncio
import ctypes
import errno
import subprocess
import sys
import threading
import time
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

    async def arrived(self, topic: str) -> None:
        """Returns once all that was published on the topic waits for Python."""
        self.a.publish(topic, b"end")
        async for message in self.witness:
            if message.payload == b"end":
                return

    async def test_a_stream_arrives_in_order_through_refusals(self) -> None:
        stream = await self.subscribe("t")
        count = 30_000

        async def publish() -> None:
            for number in range(count):
                while not self.a.publish("t", number.to_bytes(1000, "big")):
                    await self.a.writable()

        publisher = asyncio.create_task(publish())
        for number in range(count):
            message = await anext(stream)
            self.assertEqual(int.from_bytes(message.payload, "big"), number)
        await publisher
        self.assertEqual((message.sender, message.topic), ("a", "t"))

    async def test_an_unread_subscription_holds_its_publisher_back_and_loses_nothing(self) -> None:
        stream = await self.subscribe("t")
        sent = 0
        with self.assertRaises(asyncio.TimeoutError):
            while sent < 1000:
                if self.a.publish("t", bytes(500_000)):
                    sent += 1
                else:
                    await asyncio.wait_for(self.a.writable(), 2)
        for _ in range(sent):
            await asyncio.wait_for(anext(stream), LONG)

    async def test_what_waits_for_python_expires_or_is_replaced(self) -> None:
        everything = await self.subscribe("t")
        newest = self.b.subscribe("t", latest=True)
        self.witness = self.b.subscribe("t")
        self.a.publish("t", b"kept")
        self.a.publish("t", b"brief", ttl=0.3)
        await self.arrived("t")
        await asyncio.sleep(1)
        self.assertEqual([(await anext(everything)).payload for _ in range(2)], [b"kept", b"end"])
        self.assertEqual((await anext(newest)).payload, b"end")

    async def test_members_and_metrics(self) -> None:
        member = await self.a.wait_for_member("b")
        self.assertEqual((member.address, member.via), (self.b.address, ()))
        self.assertIn('taut_member_up{node="a",member="b"} 1', self.a.metrics())

    async def test_a_dropped_subscription_ends(self) -> None:
        await self.subscribe("t")
        while self.a.subscribers("t"):
            await asyncio.sleep(0.01)
        self.assertEqual(self.a.publish("t", b"").accepted, 0)

    async def test_each_result_of_a_request(self) -> None:
        def refuse(_: taut.Message) -> None:
            raise taut.Failed("jammed")

        self.a.serve("echo", lambda request: request.payload)
        self.a.serve("refuse", refuse)
        self.a.serve("broken", lambda _: bytes(1 // 0))
        self.a.serve("slow", lambda _: asyncio.sleep(LONG))
        self.assertEqual(await self.b.request("a", "echo", bytearray(b"x"), timeout=LONG), b"x")
        with self.assertRaisesRegex(taut.Failed, "^jammed$"):
            await self.b.request("a", "refuse", timeout=LONG)
        with self.assertRaisesRegex(taut.Failed, "ZeroDivisionError"), self.assertLogs("taut"):
            await self.b.request("a", "broken", timeout=LONG)
        with self.assertRaises(taut.NoService):
            await self.b.request("a", "other", timeout=LONG)
        with self.assertRaises(taut.NotRun):
            await self.b.request("c", "echo", timeout=LONG)
        with self.assertRaises(taut.Unknown):
            await self.b.request("a", "slow", timeout=1)

    async def test_cancelling_a_request_cancels_its_handler(self) -> None:
        began, ended = asyncio.Event(), asyncio.Event()

        async def slow(_: taut.Message) -> None:
            began.set()
            try:
                await asyncio.sleep(10 * LONG)
            finally:
                ended.set()

        self.a.serve("slow", slow)
        request = asyncio.create_task(self.b.request("a", "slow", timeout=10 * LONG))
        await began.wait()
        request.cancel()
        await asyncio.wait_for(ended.wait(), LONG)

    async def test_a_request_that_timed_out_while_python_was_blocked_is_not_run(self) -> None:
        runs: list[bytes] = []
        self.a.serve("move", lambda request: runs.append(request.payload))
        late = asyncio.create_task(self.b.request("a", "move", b"late", timeout=0.3))
        await asyncio.sleep(0)
        time.sleep(1.5)
        with self.assertRaises((taut.Unknown, taut.NotRun)):
            await late
        await self.b.request("a", "move", b"prompt", timeout=LONG)
        self.assertEqual(runs, [b"prompt"])

    async def test_closing_finishes_messages_and_ends_iteration(self) -> None:
        inbox = self.b.messages()
        self.a.send("b", b"last words")
        await self.a.close(LONG)
        await self.b.close()
        self.assertEqual([message.payload async for message in inbox], [b"last words"])
        with self.assertRaises(taut.Closed):
            self.a.publish("t", b"")

    async def test_bad_input_names_its_cause(self) -> None:
        with self.assertRaisesRegex(ValueError, "no option 'colour'"):
            taut.Node(name="c", bind=ANY_PORT, colour="red")
        with self.assertRaises(OSError) as taken:
            taut.Node(name="c", bind=self.a.address)
        self.assertEqual(taken.exception.errno, errno.EADDRINUSE)
        self.assertRaisesRegex(ValueError, "topic", self.a.publish, "a//b", b"")
        self.assertRaisesRegex(ValueError, "pattern", self.a.subscribe, "a*")
        self.assertRaisesRegex(TypeError, "bytes-like", self.a.publish, "t", "text")
        self.assertRaises(taut.Refused, self.a.send, "c", b"")

    async def test_a_taken_name_is_an_error(self) -> None:
        with self.assertRaisesRegex(taut.Closed, "another live member is named 'b'"):
            async with taut.Node(name="b", bind=ANY_PORT, join=self.a.address) as twin:
                await asyncio.wait_for(anext(twin.subscribe("t")), LONG)


WATCHER = """
import sys, time, taut
with taut.BlockingNode(name="watcher", bind="127.0.0.1:0", join=sys.argv[1]) as node:
    node.request("busy", "ready", timeout=60)
    states, end = set(), time.monotonic() + 5
    while time.monotonic() < end:
        states |= {member.state.name for member in node.members()}
        time.sleep(0.01)
    print("DEAD" in states)
"""


class Blocking(unittest.TestCase):
    def test_membership_goes_on_while_the_interpreter_is_locked(self) -> None:
        with taut.BlockingNode(name="busy", bind=ANY_PORT) as node:
            ready = threading.Event()
            node.serve("ready", lambda _: ready.set())
            command = [sys.executable, "-c", WATCHER, node.address]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
                self.assertTrue(ready.wait(LONG))
                time.sleep(0.2)
                ctypes.PyDLL(None).sleep(6)  # This keeps the lock.
                self.assertEqual(watcher.communicate(timeout=LONG)[0], "False\n")

    def test_a_wait_times_out_or_ends_with_the_node(self) -> None:
        node = taut.BlockingNode(name="a", bind=ANY_PORT)
        quiet = node.subscribe("t")
        self.assertRaises(TimeoutError, quiet.get, 0.05)
        closer = threading.Timer(0.1, node.close)
        closer.start()
        self.assertEqual(list(quiet), [])
        closer.join()
        self.assertRaises(taut.Closed, quiet.get)
