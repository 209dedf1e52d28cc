import asyncio
import contextlib
import inspect
import logging
from collections.abc import Awaitable, Callable, Sequence
from weakref import WeakValueDictionary

from ._base import NodeBase, encode, open_host
from ._native import Closed, Message, Reader
from ._subscription import Subscription
from ._types import Failed, Member, NoService, NotRun, Payload, Setting, Unknown

Handler = Callable[[Message], Payload | None | Awaitable[Payload | None]]

_ERRORS = {1: Failed, 2: NoService, 3: NotRun, 4: Unknown}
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
        self._writable = asyncio.Event()
        self._subscriptions: WeakValueDictionary[int, Subscription] = WeakValueDictionary()
        self._results: dict[int, asyncio.Future[tuple[int, bytes]]] = {}
        self._handlers: dict[str, Handler] = {}
        self._serving: dict[int, asyncio.Task[None]] = {}

    async def __aenter__(self) -> "Node":
        """Waits for the join, or for `join_timeout`, after which the node keeps trying."""
        try:
            await self._until(lambda: not self._joins or self._host.joined() is not None)
        except BaseException:
            self._stop()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self, timeout: float = 5.0) -> None:
        """Leaves the cluster. Accepted messages have `timeout` seconds to finish."""
        try:
            with contextlib.suppress(Closed):
                self._host.leave()
                try:
                    await asyncio.wait_for(self._until(lambda: False), timeout)
                except asyncio.TimeoutError:
                    _log.warning("%s closed before all its messages were delivered", self.name)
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
        self._host.serve(name, handler is not None)
        if handler is None:
            self._handlers.pop(name, None)
        else:
            self._handlers[name] = handler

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

    async def writable(self) -> None:
        """After `WOULD_BLOCK`, waits until a queue that refused has room."""
        self._attach()
        await self._writable.wait()
        if not self._closed:
            self._writable.clear()

    def _attach(self) -> asyncio.AbstractEventLoop:
        if self._closed:
            raise Closed(self._failure or "the node is closed")
        if self._loop is None:
            self._loop = asyncio.get_running_loop()
            self._loop.add_reader(self._host.fd(), self._read_news)
        return self._loop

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
        inboxes, results, cancelled, writable = self._host.take_news()
        for inbox in inboxes:
            if (subscription := self._subscriptions.get(inbox)) is not None:
                subscription._filled.set()
        for request, status, text in results:
            if (result := self._results.get(request)) is not None and not result.done():
                result.set_result((status, text))
        for request in cancelled:
            if (task := self._serving.get(request)) is not None:
                task.cancel()
        while (taken := self._host.take_request()) is not None:
            self._begin(*taken)
        if writable:
            self._writable.set()
        self._changed.set()

    def _begin(self, request: int, message: Message) -> None:
        """A plain handler runs at once, so that no request starts after its timeout."""
        try:
            if (handler := self._handlers.get(message.topic)) is None:
                raise Failed("the service ended before the request was run")
            reply = handler(message)
            if inspect.isawaitable(reply):
                task = self._serving[request] = asyncio.ensure_future(self._finish(request, reply))
                task.add_done_callback(lambda _: self._forget(request))
            else:
                self._reply(request, reply)
        except Exception as error:
            self._fail(request, error)

    async def _finish(self, request: int, reply: Awaitable[Payload | None]) -> None:
        try:
            self._reply(request, await reply)
        except Exception as error:
            self._fail(request, error)

    def _forget(self, request: int) -> None:
        del self._serving[request]
        self._host.answer(request, True, b"the handler was cancelled")  # Unless it has answered.

    def _reply(self, request: int, reply: Payload | None) -> None:
        self._host.answer(request, False, b"" if reply is None else bytes(memoryview(reply)))

    def _fail(self, request: int, error: Exception) -> None:
        text = str(error)
        if not isinstance(error, Failed):
            _log.error("a handler of %s raised", self.name, exc_info=error)
            text = f"{type(error).__name__}: {error}"
        self._host.answer(request, True, text.encode(errors="replace"))

    def _stop(self) -> None:
        if self._closed:
            return
        self._closed = True
        self._host.stop()
        if self._loop is not None:
            self._loop.remove_reader(self._host.fd())
        self._pass_on_news()
        for result in self._results.values():
            if not result.done():
                result.set_result((4, b"the node closed before an answer"))
        for task in self._serving.values():
            task.cancel()
        for subscription in self._subscriptions.values():
            subscription._filled.set()
        self._writable.set()
