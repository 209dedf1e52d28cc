import asyncio
import threading
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TypeVar

from ._base import NodeBase
from ._native import Closed, Message
from ._node import Node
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

    def stop(self) -> None:
        with self._lock:
            if self._stopping:
                return
            self._stopping = True
        asyncio.run_coroutine_threadsafe(_other_tasks(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def _within(work: Coroutine[Any, Any, T], timeout: float | None) -> T:
    return await asyncio.wait_for(work, timeout)


async def _other_tasks() -> None:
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
        while (message := subscription._reader.take()) is None:
            if not subscription._is_open():
                return None
            try:
                self._thread.wait(subscription._wait(), timeout)
            except Closed:
                continue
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
        self._thread = _LoopThread()
        try:
            self._thread.wait(self._node.__aenter__())
        except BaseException:
            self._thread.stop()
            raise

    def __enter__(self) -> "BlockingNode":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self, timeout: float = 5.0) -> None:
        try:
            self._thread.wait(self._node.close(timeout))
        except Closed:
            pass
        finally:
            self._thread.stop()

    def subscribe(self, pattern: str, *, latest: bool = False) -> BlockingSubscription:
        opened = self._thread.call(lambda: self._node.subscribe(pattern, latest=latest))
        return BlockingSubscription(opened, self._thread)

    def messages(self) -> BlockingSubscription:
        return BlockingSubscription(self._thread.call(self._node.messages), self._thread)

    def serve(self, name: str, handler: Callable[[Message], Payload | None] | None) -> None:
        """Handlers run on a pool of threads."""
        threaded = None if handler is None else lambda call: asyncio.to_thread(handler, call)
        self._thread.call(lambda: self._node.serve(name, threaded))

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

    def writable(self, timeout: float | None = None) -> None:
        self._thread.wait(self._node.writable(), timeout)
