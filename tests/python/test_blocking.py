import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from pair import ANY_PORT, LONG

import taut


class Blocking(unittest.TestCase):
    def setUp(self) -> None:
        self.a = taut.BlockingNode(name="a", bind=ANY_PORT, preset="patient")
        self.b = taut.BlockingNode(name="b", bind=ANY_PORT, preset="patient", join=self.a.address)
        self.threads = ThreadPoolExecutor(64)
        for end in (self.threads.shutdown, self.a.close, self.b.close):
            self.addCleanup(end)

    def test_a_wait_times_out_or_ends_with_the_node(self) -> None:
        quiet = self.a.subscribe("t")
        self.assertRaises(TimeoutError, quiet.get, 0.05)
        self.assertRaises(TimeoutError, quiet.get, 0)
        self.assertRaises(TimeoutError, self.a.wait_for_member, "c", 0.05)
        closer = threading.Timer(0.1, self.a.close)
        closer.start()
        self.assertEqual(list(quiet), [])
        closer.join()
        self.assertRaises(taut.Closed, quiet.get)
        self.assertRaises(taut.Closed, self.a.request, "b", "s", timeout=LONG)

    def test_threads_share_a_publisher_and_a_subscription(self) -> None:
        stream = self.b.subscribe("t")
        self.a.wait_for_subscribers("t", timeout=LONG)

        def publish(first: int) -> None:
            for number in range(first, first + 2000):
                while not self.a.publish("t", number.to_bytes(4000, "big")):
                    self.a.writable(timeout=LONG)

        def read(_: int) -> list[int]:
            return [int.from_bytes(stream.get(LONG).payload, "big") for _ in range(2000)]

        publishers = self.threads.map(publish, range(0, 8000, 2000))
        shares = self.threads.map(read, range(4))
        self.assertEqual(sorted(n for share in shares for n in share), list(range(8000)))
        list(publishers)
        self.assertEqual(self.a.drain(LONG), 0)

    def test_a_request_that_waits_for_a_thread_past_its_timeout_is_not_run(self) -> None:
        self.a._thread._loop.set_default_executor(ThreadPoolExecutor(1))
        began, may_end, runs = threading.Event(), threading.Event(), []

        def hold(_: taut.Message) -> None:
            began.set()
            may_end.wait()

        def free_the_thread_before_news_of_the_timeout() -> None:
            late.exception()
            time.sleep(0.5)
            may_end.set()
            time.sleep(0.2)

        self.a.serve("hold", hold)
        self.a.serve("move", lambda request: runs.append(request.payload))
        held = self.threads.submit(self.b.request, "a", "hold", timeout=LONG)
        began.wait()
        late = self.threads.submit(self.b.request, "a", "move", b"late", timeout=0.5)
        time.sleep(0.2)
        self.a._thread.call(free_the_thread_before_news_of_the_timeout)
        self.assertIsInstance(late.exception(), (taut.Unknown, taut.NotRun))
        self.assertEqual(held.result(), b"")
        self.b.request("a", "move", b"prompt", timeout=LONG)
        self.assertEqual(runs, [b"prompt"])

    def test_a_handler_may_ask_another_member_or_close_its_node(self) -> None:
        self.b.serve("echo", lambda request: request.payload)
        self.a.serve(
            "ask", lambda request: self.a.request(request.sender, "echo", b"x", timeout=LONG)
        )
        self.a.serve("quit", lambda _: self.a.close(10 * LONG))
        self.assertEqual(self.b.request("a", "ask", timeout=LONG), b"x")
        with self.assertRaisesRegex(taut.Unknown, "ended"):
            self.b.request("a", "quit", timeout=LONG)
