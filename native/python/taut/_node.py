import asyncio
import atexit
import contextlib
import logging
import os
import time
from collections.abc import Callable, Sequence
from weakref import WeakSet, WeakValueDictionary

from ._base import NodeBase, encode, open_host
from ._native import Closed, Reader
from ._server import Handler, Server
from ._subscription import Subscription
from ._types import Failed, Member, NoService, NotRun, Payload, RequestError, Setting, Unknown

CLOSE_TIMEOUT = 5.0

_GREETING_TIMEOUT = 2.0
_UNKNOWN = 4
_ERRORS = {1: Failed, 2: NoService, 3: NotRun, _UNKNOWN: Unknown}
_LEFT, _NAME_TAKEN = 2, 3
_log = logging.getLogger("taut")


class Node(NodeBase):
    """One member of a mesh, for asyncio. Use it in `async with`.

    It binds and begins to join at once, on a thread of its own. `settings` are the options of
    docs/c.md, such as `key_file`, `identity_file` and `redundancy`.
    """

    def __init__(
        self,
        *,
        bind: str,
        name: str | None = None,
        join: str | Sequence[str] = (),
        **settings: Setting,
    ) -> None:
        super().__init__(open_host(join, {"name": name, "bind": bind, **settings}))
        self._joins = bool(join)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._closed = False
        self._failure: str | None = None
        self._changed = asyncio.Event()
        self._subscriptions: WeakValueDictionary[int, Subscription] = WeakValueDictionary()
        self._results: dict[int, asyncio.Future[tuple[int, bytes]]] = {}
        self._server = Server(self._host)
        _open_nodes.add(self)

    async def __aenter__(self) -> "Node":
        """Waits for the join, and to hear what the members subscribe to.

        After `join_timeout` with no answer it returns, and the node keeps trying.
        """
        try:
            await self._until(lambda: not self._joins or self._host.joined() is not None)
            await asyncio.gather(*(self._greet(one.name) for one in self.members() if one.live))
        except BaseException:
            self._stop()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self, timeout: float = CLOSE_TIMEOUT) -> None:
        """Leaves the cluster within `timeout`, of which handlers at work may take half."""
        end = time.monotonic() + timeout
        try:
            with contextlib.suppress(Closed):
                await self._server.finish(timeout / 2)
                self._host.leave()
                await asyncio.wait_for(self._until(lambda: False), end - time.monotonic())
        except asyncio.TimeoutError:
            self._warn_of_unfinished()
        finally:
            self._stop()

    def subscribe(self, pattern: str, *, latest: bool = False) -> Subscription:
        """With `latest`, only the newest message of each sender and topic waits to be taken."""
        return self._open(pattern, latest)

    def messages(self) -> Subscription:
        """What members `send` to this one. Until this is called, they wait."""
        return self._open(None, False)

    def serve(self, name: str, handler: Handler | None) -> None:
        """The handler gives the reply, or raises the error. None ends the service."""
        self._attach()
        self._server.serve(name, handler)

    async def request(
        self, member: str, name: str, payload: Payload = b"", *, timeout: float, channel: int = 0
    ) -> bytes:
        """Gives the reply, or raises a `RequestError`. Cancelling the task cancels the request."""
        loop = self._attach()
        request = self._host.request(encode(member), name, payload, timeout, channel)
        self._results[request] = loop.create_future()
        try:
            status, text = await self._results[request]
        except asyncio.CancelledError:
            with contextlib.suppress(Closed):
                self._host.cancel(request)
            raise
        finally:
            del self._results[request]
        if status in _ERRORS:
            raise _ERRORS[status](text.decode(errors="replace"))
        return text

    async def wait_for_member(self, name: str) -> Member:
        """Waits until a member of that name is live."""
        while not (found := [m for m in self.members() if m.name == name and m.live]):
            await self._next_change()
        return found[0]

    async def wait_for_subscribers(self, topic: str, count: int = 1) -> None:
        while len(self.subscribers(topic)) < count:
            await asyncio.sleep(0.01)

    async def writable(self, member: str | None = None) -> None:
        """After `WOULD_BLOCK`, waits until that member, or each, has room or is gone."""
        name = None if member is None else encode(member)
        await self._until(lambda: not self._host.is_blocked(name))

    async def drain(self) -> int:
        """Waits until each reliable message so far has its outcome at each member that took it.

        Gives how many were not delivered, or may not have been, since it last returned.
        """
        mark = self._host.mark()
        while (undelivered := self._host.settle(mark)) is None:
            await self._next_change()
        return undelivered

    async def _greet(self, member: str) -> None:
        """A member sends its subscriptions before any answer, even "no such service"."""
        with contextlib.suppress(RequestError):
            await self.request(member, "taut/greeting", timeout=_GREETING_TIMEOUT)

    def _attach(self) -> asyncio.AbstractEventLoop:
        if self._closed:
            raise Closed(self._failure or "the node is closed")
        loop = asyncio.get_running_loop()
        if self._loop is None:
            self._loop = loop
            loop.add_reader(self._host.fd(), self._read_news)
        elif loop is not self._loop:
            raise RuntimeError("the node belongs to another event loop")
        return loop

    def _open(self, pattern: str | None, latest: bool) -> Subscription:
        self._attach()
        reader = Reader(self._host, pattern, latest)
        subscription = self._subscriptions[reader.id] = Subscription(reader, self._is_open)
        return subscription

    def _is_open(self) -> bool:
        if self._failure is not None:
            raise Closed(self._failure)
        return not self._closed

    async def _next_change(self) -> None:
        self._attach()
        self._changed.clear()
        await self._changed.wait()

    async def _until(self, condition: Callable[[], bool]) -> None:
        while self._attach() and not condition():
            await self._next_change()

    def _read_news(self) -> None:
        self._pass_on_news()
        try:
            state = self._host.state()
        except Closed as error:
            state, self._failure = _LEFT, str(error)
        if state == _NAME_TAKEN:
            self._failure = f"another live member is named {self.name!r}"
        if state >= _LEFT:
            self._stop()

    def _pass_on_news(self) -> None:
        inboxes, results, requests, cancelled, warnings = self._host.take_news()
        for inbox in inboxes:
            if (subscription := self._subscriptions.get(inbox)) is not None:
                subscription._filled.set()
        for request, status, text in results:
            if (result := self._results.get(request)) is not None and not result.done():
                result.set_result((status, text))
        if not self._closed:
            for request in requests:
                self._server.start(request)
        for request in cancelled:
            self._server.cancel(request)
        for warning in warnings:
            _log.warning("%s: %s", self.name, warning)
        self._changed.set()

    def _warn_of_unfinished(self) -> None:
        _log.warning("%s: closed before all its messages were delivered", self.name)

    def _stop(self) -> None:
        if self._closed:
            return
        self._closed = True
        _open_nodes.discard(self)
        self._host.stop()
        if self._loop is not None:
            self._loop.remove_reader(self._host.fd())
        self._pass_on_news()
        for result in self._results.values():
            if not result.done():
                result.set_result((_UNKNOWN, b"the node closed before an answer"))
        self._server.cancel_all()
        for subscription in self._subscriptions.values():
            subscription._filled.set()


_open_nodes: WeakSet[Node] = WeakSet()


@atexit.register
def _leave_at_exit() -> None:
    """No event loop can be relied on by now. No node's thread may outlast the libraries."""
    nodes, end = list(_open_nodes), time.monotonic() + CLOSE_TIMEOUT
    try:
        for node in nodes:
            with contextlib.suppress(Closed):
                node._host.leave()
                while node._host.state() < _LEFT and time.monotonic() < end:
                    time.sleep(0.005)
                if node._host.state() < _LEFT:
                    node._warn_of_unfinished()
    finally:
        for node in nodes:
            node._host.stop()


def _abandon_in_child() -> None:
    for node in _open_nodes:
        node._host.abandon()
        node._closed = True
        node._failure = "the node belongs to the process that this one was forked from"
    _open_nodes.clear()


os.register_at_fork(after_in_child=_abandon_in_child)
