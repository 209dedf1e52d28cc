"""Runs the handlers of requests."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable
from contextvars import ContextVar

from ._native import Host, Message
from ._types import Failed, Payload

Answer = Payload | None | Awaitable[Payload | None]
Handler = Callable[[Message], Answer]

_REPLY, _FAIL, _DECLINE = range(3)
_log = logging.getLogger("taut")

# The task of the handler that the present code is part of, on whichever thread.
_own_task: ContextVar[object] = ContextVar("own_task", default=None)


class Server:
    def __init__(self, host: Host) -> None:
        self.uses_threads = False
        self._host = host
        self._handlers: dict[str, Handler] = {}
        self._tasks: dict[int, asyncio.Task[None]] = {}

    def serve(self, name: str, handler: Handler | None) -> None:
        self._host.serve(name, handler is not None)
        if handler is None:
            self._handlers.pop(name, None)
        else:
            self._handlers[name] = handler

    def start(self, request: int) -> None:
        task = self._tasks[request] = asyncio.create_task(self._run(request))
        task.add_done_callback(lambda _: self._forget(request))

    def cancel(self, request: int) -> None:
        if (task := self._tasks.get(request)) is not None:
            task.cancel()

    async def finish(self, timeout: float) -> None:
        """Begins no more, and waits for the handlers that are at work, but for the caller."""
        self._host.close_desk()
        if others := [task for task in self._tasks.values() if task is not _own_task.get()]:
            await asyncio.wait(others, timeout=timeout)

    def cancel_all(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    async def _run(self, request: int) -> None:
        _own_task.set(asyncio.current_task())
        try:
            if self.uses_threads:
                reply = await asyncio.to_thread(self._call_handler, request)
            else:
                reply = self._call_handler(request)
            if inspect.isawaitable(reply):
                reply = await reply
            self._host.answer(request, _REPLY, b"" if reply is None else bytes(memoryview(reply)))
        except Exception as error:
            self._fail(request, error)

    def _call_handler(self, request: int) -> Answer:
        """Nothing may wait between `begin` and the handler, or it could start after its timeout."""
        if (message := self._host.begin(request)) is None:
            return None
        if (handler := self._handlers.get(message.topic)) is None:
            self._host.answer(request, _DECLINE, b"the service ended before the request was run")
            return None
        return handler(message)

    def _fail(self, request: int, error: Exception) -> None:
        text = str(error)
        if not isinstance(error, Failed):
            _log.error("the handler of a request raised", exc_info=error)
            text = f"{type(error).__name__}: {error}"
        self._host.answer(request, _FAIL, text.encode(errors="replace"))

    def _forget(self, request: int) -> None:
        del self._tasks[request]
        self._host.answer(request, _FAIL, b"the handler was cancelled")  # Unless it has answered.
