import asyncio
import time

from pair import LONG, Pair

import taut


class Requests(Pair):
    async def test_each_result_of_a_request(self) -> None:
        def refuse(_: taut.Message) -> None:
            raise taut.Failed("jammed")

        self.a.serve("echo", lambda request: request.payload)
        self.a.serve("refuse", refuse)
        self.a.serve("broken", lambda _: bytes(1 // 0))
        self.a.serve("text", lambda _: "not bytes")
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
        with self.assertRaisesRegex(taut.Failed, "TypeError"), self.assertLogs("taut"):
            await self.b.request("a", "text", timeout=LONG)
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

    async def test_a_request_whose_service_ends_while_it_waits_is_not_run(self) -> None:
        runs: list[bytes] = []

        def once(request: taut.Message) -> None:
            runs.append(request.payload)
            time.sleep(0.3)  # So that the other has probably come.
            self.a.serve("once", None)

        self.a.serve("once", once)
        requests = (self.b.request("a", "once", timeout=LONG) for _ in range(2))
        results = await asyncio.gather(*requests, return_exceptions=True)
        self.assertEqual(len(runs), 1)
        results.remove(b"")
        self.assertIsInstance(results[0], (taut.NotRun, taut.NoService))

    async def test_requests_beyond_the_limit_are_not_run(self) -> None:
        begun = asyncio.Queue[None]()

        async def hold(_: taut.Message) -> None:
            begun.put_nowait(None)
            await asyncio.sleep(LONG)

        self.a.serve("hold", hold)
        held = []
        for _ in range(67):
            request = self.b.request("a", "hold", bytes(1_000_000), timeout=LONG)
            held.append(asyncio.create_task(request))
            await asyncio.wait_for(begun.get(), LONG)
        with self.assertRaisesRegex(taut.NotRun, "too many requests"):
            await self.b.request("a", "hold", timeout=LONG)
        for request in held:
            request.cancel()

    async def test_closing_lets_a_handler_answer_and_begins_no_other(self) -> None:
        began, may_answer = asyncio.Event(), asyncio.Event()

        async def slow(_: taut.Message) -> bytes:
            began.set()
            await may_answer.wait()
            return b"done"

        self.a.serve("slow", slow)
        first = asyncio.create_task(self.b.request("a", "slow", timeout=LONG))
        await began.wait()
        closing = asyncio.create_task(self.a.close(LONG))
        await asyncio.sleep(0)
        with self.assertRaisesRegex(taut.NotRun, "closing"):
            await self.b.request("a", "slow", timeout=LONG)
        may_answer.set()
        self.assertEqual(await first, b"done")
        await closing
