import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TypeVar

from ._base import NodeBase
from ._native import Closed, Message
from ._node import CLOSE_TIMEOUT, Node
from ._subscription import Subscription
from ._types import Member, Payload, Setting

T = TypeVar("T")


class _LoopThread:
    """Runs the asyncio form, for callers on any other thread."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._lock = threading.Lock()
        self._stopping = False
        self._thread = threading.Thread(target=self._loop.run_forever, name="taut", daemon=True)
        self._thread.start()

    def wait(self, work: Coroutine[Any, Any, T], timeout: float | None = None) -> T:
        if not self._thread.is_alive():  # As in the child of a fork, where the lock may be held.
            work.close()
            raise Closed("the node is closed")
        with self._lock:
            if self._stopping:
                work.close()
                raise Closed("the node is closed")
            future = asyncio.run_coroutine_threadsafe(_within(work, timeout), self._loop)
        try:
            return future.result()
        except asyncio.TimeoutError:
            raise TimeoutError from None  # They are one type only from Python 3.11 on.
        finally:
            future.cancel()  # After KeyboardInterrupt.

    def call(self, function: Callable[[], T]) -> T:
        async def work() -> T:
            return function()

        return self.wait(work())

    def stop(self, last_call: Callable[[], None]) -> None:
        """`last_call` must make all the work end."""
        if not self._thread.is_alive():
            return
        with self._lock:
            if self._stopping:
                return
            self._stopping = True
        asyncio.run_coroutine_threadsafe(_wind_up(last_call), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def _within(work: Coroutine[Any, Any, T], timeout: float | None) -> T:
    return await asyncio.wait_for(work, timeout)


async def _wind_up(last_call: Callable[[], None]) -> None:
    last_call()
    await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)


class BlockingSubscription:
    """Messages, for `for`. It lasts until it is closed, or nothing refers to it."""

    def __init__(self, subscription: Subscription, thread: _LoopThread) -> None:
        self._subscription = subscription
        self._thread = thread

    def get(self, timeout: float | None = None) -> Message:
        """Raises `TimeoutError` if none comes in time, and `Closed` if none ever will."""
        message = self._next(timeout)
        if message is None:
            raise Closed("the subscription has ended")
        return message

    def close(self) -> None:
        try:
            self._thread.call(self._subscription.close)
        except Closed:
            self._subscription._reader.close()

    def __enter__(self) -> "BlockingSubscription":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> "BlockingSubscription":
        return self

    def __next__(self) -> Message:
        message = self._next(None)
        if message is None:
            raise StopIteration
        return message

    def _next(self, timeout: float | None) -> Message | None:
        """It takes on this thread, so that a timeout or an interrupt loses no message."""
        subscription = self._subscription
        end = None if timeout is None else time.monotonic() + timeout
        while (message := subscription._reader.take()) is None:
            if not subscription._is_open():
                return subscription._reader.take()  # One may have come just before the end.
            with contextlib.suppress(Closed):
                left = None if end is None else end - time.monotonic()
                self._thread.wait(subscription._wait(), left)
        return message


class BlockingNode(NodeBase):
    """As `Node`, for programs without asyncio. Any thread may call it. Use it in `with`."""

    def __init__(
        self,
        *,
        bind: str,
        name: str | None = None,
        join: str | Sequence[str] = (),
        **settings: Setting,
    ) -> None:
        self._node = Node(bind=bind, name=name, join=join, **settings)
        super().__init__(self._node._host)
        self._node._server.uses_threads = True
        self._thread = _LoopThread()
        try:
            self._thread.wait(self._node.__aenter__())
        except BaseException:
            self._thread.stop(self._node._stop)
            raise

    def __enter__(self) -> "BlockingNode":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self, timeout: float = CLOSE_TIMEOUT) -> None:
        try:
            with contextlib.suppress(Closed):
                self._thread.wait(self._node.close(timeout))
        finally:
            self._thread.stop(self._node._stop)

    def subscribe(self, pattern: str, *, latest: bool = False) -> BlockingSubscription:
        opened = self._thread.call(lambda: self._node.subscribe(pattern, latest=latest))
        return BlockingSubscription(opened, self._thread)

    def messages(self) -> BlockingSubscription:
        return BlockingSubscription(self._thread.call(self._node.messages), self._thread)

    def serve(self, name: str, handler: Callable[[Message], Payload | None] | None) -> None:
        """Handlers run on a pool of threads."""
        self._thread.call(lambda: self._node.serve(name, handler))

    def request(
        self, member: str, name: str, payload: Payload = b"", *, timeout: float, channel: int = 0
    ) -> bytes:
        return self._thread.wait(
            self._node.request(member, name, payload, timeout=timeout, channel=channel)
        )

    def wait_for_member(self, name: str, timeout: float | None = None) -> Member:
        return self._thread.wait(self._node.wait_for_member(name), timeout)

    def wait_for_subscribers(
        self, topic: str, count: int = 1, timeout: float | None = None
    ) -> None:
        self._thread.wait(self._node.wait_for_subscribers(topic, count), timeout)

    def writable(self, member: str | None = None, *, timeout: float | None = None) -> None:
        self._thread.wait(self._node.writable(member), timeout)

    def drain(self, timeout: float | None = None) -> int:
        return self._thread.wait(self._node.drain(), timeout)
