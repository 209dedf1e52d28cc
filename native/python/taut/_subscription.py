import asyncio
from collections.abc import Callable

from ._native import Message, Reader

# A busy subscription lets other tasks run this often.
_MESSAGES_PER_TURN = 256


class Subscription:
    """Messages, for `async for`. It lasts until it is closed, or nothing refers to it."""

    def __init__(self, reader: Reader, check_node: Callable[[], bool]) -> None:
        self._reader = reader
        self._check_node = check_node
        self._filled = asyncio.Event()
        self._closed = False
        self._taken = 0

    def close(self) -> None:
        """Drops what waits, and ends the iteration."""
        self._closed = True
        self._reader.close()
        self._filled.set()

    def __enter__(self) -> "Subscription":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __aiter__(self) -> "Subscription":
        return self

    async def __anext__(self) -> Message:
        self._taken += 1
        if self._taken % _MESSAGES_PER_TURN == 0:
            await asyncio.sleep(0)
        while (message := self._reader.take()) is None:
            if not self._is_open():
                raise StopAsyncIteration
            await self._wait()
        return message

    def _is_open(self) -> bool:
        return not self._closed and self._check_node()

    async def _wait(self) -> None:
        """Returns when there may be a message, or will be no more."""
        if self._is_open() and self._reader.is_empty():
            self._filled.clear()
            await self._filled.wait()
