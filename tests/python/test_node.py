import asyncio
import errno
import json

from pair import ANY_PORT, LONG, Pair

import taut


class Node(Pair):
    async def test_members_and_metrics(self) -> None:
        member = await self.a.wait_for_member("b")
        self.assertEqual((member.address, member.via), (self.b.address, ()))
        self.assertIn('taut_member_up{node="a",member="b"} 1', self.a.metrics())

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

    async def test_settings_of_each_type(self) -> None:
        settings = {"metadata": b"\0\xff", "priorities": (0, 4), "relay": False, "rto_floor": 1e-05}
        async with taut.Node(name="c", bind=ANY_PORT, join=self.a.address, **settings):
            self.assertEqual((await self.a.wait_for_member("c")).metadata, b"\0\xff")

    async def test_a_wrong_key_is_logged_at_both_ends_and_can_be_mended(self) -> None:
        key = taut.generate_key()
        async with taut.Node(name="c", bind=ANY_PORT, keys=key) as c:
            with self.assertLogs("taut") as logged:
                d = taut.Node(
                    name="d",
                    bind=ANY_PORT,
                    keys=taut.generate_key(),
                    join=c.address,
                    join_timeout=0.2,
                )
                self.addAsyncCleanup(d.close)
                await d.__aenter__()
                while len(logged.output) < 2:
                    await asyncio.sleep(0.01)
            self.assertIn(f"c: refusing what came from {d.address}", min(logged.output))
            self.assertIn("d: no introducer has answered", max(logged.output))
            d.set_keys(key)
            await asyncio.wait_for(c.wait_for_member("d"), LONG)

    async def test_a_recording_outlasts_its_node(self) -> None:
        self.assertRaisesRegex(RuntimeError, "not recording", self.a.recording)
        self.a.record()
        inbox = self.b.messages()
        self.a.send("b", b"hush")
        await anext(inbox)
        await self.a.close()
        heading, *events = map(json.loads, self.a.recording().splitlines())
        self.assertEqual(heading["format"], "taut-recording")
        self.assertGreater(len(events), 1)
        self.assertNotIn("hush", self.a.recording())
