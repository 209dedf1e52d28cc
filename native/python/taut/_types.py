from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum
from os import PathLike
from types import MappingProxyType
from typing import NamedTuple

Payload = bytes | bytearray | memoryview
Setting = str | bytes | float | bool | PathLike[str] | list[int] | tuple[int, ...] | None


class Class(IntEnum):
    UNRELIABLE = 0
    RELIABLE_UNORDERED = 1
    RELIABLE_ORDERED = 2


class MemberState(Enum):
    ALIVE = 0
    SUSPECT = 1
    DEAD = 2
    LEFT = 3


class Refusal(Enum):
    WOULD_BLOCK = 1
    UNKNOWN_MEMBER = 5
    MEMBER_DOWN = 6


_CAUSES = {
    Refusal.WOULD_BLOCK: "the queue is full",
    Refusal.UNKNOWN_MEMBER: "no other member has that name",
    Refusal.MEMBER_DOWN: "the member is dead or has left",
}


@dataclass(frozen=True)
class Member:
    name: str
    address: str
    metadata: bytes
    state: MemberState
    life: int
    """Another after each restart."""
    rtt: float
    loss: float
    rate: int
    """Bits per second."""
    via: tuple[str, ...]
    """The members that relay to it."""

    @property
    def live(self) -> bool:
        return self.state in (MemberState.ALIVE, MemberState.SUSPECT)


class Published(NamedTuple):
    """True if no subscriber refused, as when nobody listens."""

    accepted: int
    refused: Mapping[str, Refusal] = MappingProxyType({})

    def __bool__(self) -> bool:
        return not self.refused


class Refused(Exception):
    """The message went to nobody."""

    def __init__(self, reason: Refusal) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return _CAUSES[self.reason]


class RequestError(Exception):
    """A request ended without a reply."""


class Failed(RequestError):
    """The handler ran, and this is its error."""


class NoService(RequestError):
    """The member serves no such name."""


class NotRun(RequestError):
    """The handler has not run, and never will. It is safe to ask again."""


class Unknown(RequestError):
    """The handler may have run, or may yet, but not twice."""
