import asyncio
from unittest import mock

from pair import ANY_PORT, LONG, Pair

import taut


class Topics(Pair):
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

        async def publish_for_ever() -> None:
            nonlocal sent
            while True:
                if self.a.publish("t", bytes(500_000)):
                    sent += 1
                else:
                    await self.a.writable("b")

        with self.assertLogs("taut") as logged:
            publisher = asyncio.create_task(publish_for_ever())
            while not logged.output:
                await asyncio.sleep(0.01)
        self.assertIn("64 MiB of messages are unread", logged.output[0])
        await asyncio.sleep(0.5)
        publisher.cancel()
        self.assertLess(sent * 500_000, 4 * 64 * 2**20)  # Python's, the topic's and both buffers.
        for _ in range(sent):
            await asyncio.wait_for(anext(stream), LONG)
        self.assertEqual(await self.a.drain(), 0)

    async def test_unread_class_0_messages_give_way_to_newer_ones(self) -> None:
        unread = await self.subscribe("t")
        witness = self.b.subscribe("t")
        for number in range(200):
            self.a.publish("t", number.to_bytes(50_000, "big"), cls=taut.Class.UNRELIABLE)
            await asyncio.wait_for(anext(witness), LONG)
        await self.b.close()
        kept = [int.from_bytes(message.payload, "big") async for message in unread]
        self.assertEqual(kept, list(range(116, 200)))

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

    @mock.patch("taut._node._GREETING_TIMEOUT", LONG)
    async def test_what_a_newcomer_publishes_at_once_reaches_those_who_subscribe(self) -> None:
        streams = [node.subscribe("robot/*/pose") for node in (self.a, self.b)]
        for number in range(10):
            async with taut.Node(name=f"n{number}", bind=ANY_PORT, join=[self.a.address]) as node:
                self.assertEqual(node.publish("robot/7/pose", b"...").accepted, 2)
            for stream in streams:
                message = await anext(stream)
                self.assertEqual(
                    (message.sender, message.topic, message.payload),
                    (node.name, "robot/7/pose", b"..."),
                )

    async def test_a_dropped_subscription_ends(self) -> None:
        await self.subscribe("t")
        while self.a.subscribers("t"):
            await asyncio.sleep(0.01)
        self.assertEqual(self.a.publish("t", b"").accepted, 0)

    async def test_draining_counts_what_was_not_delivered(self) -> None:
        stream = await self.subscribe("t")
        own = self.a.subscribe("t")
        self.assertEqual(self.a.publish("t", b"both").accepted, 2)
        self.assertEqual(await self.a.drain(), 0)
        self.assertEqual([(await anext(one)).payload for one in (stream, own)], [b"both"] * 2)
        for _ in range(3):
            self.a.send("b", b"never taken", ttl=0.05)
        draining = asyncio.create_task(self.a.drain())
        await self.b.close()
        self.assertEqual(await draining, 3)

    async def test_the_wait_for_room_ends_when_the_member_goes(self) -> None:
        with self.assertRaisesRegex(taut.Refused, "the queue is full"):
            while True:
                self.a.send("b", bytes(500_000))
        await self.b.close()
        await asyncio.wait_for(self.a.writable(), LONG)

    async def test_a_cancelled_wait_loses_no_message(self) -> None:
        stream = await self.subscribe("t")
        for number in range(600):
            waiting = asyncio.ensure_future(anext(stream))
            self.a.publish("t", bytes(number))
            await asyncio.sleep(0)
            message = await (anext(stream) if waiting.cancel() else waiting)
            self.assertEqual(len(message.payload), number)
