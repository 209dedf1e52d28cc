"""What both forms of node do without waiting."""

import os
from collections.abc import Mapping, Sequence

from ._native import Closed, Host
from ._types import Class, Member, MemberState, Payload, Published, Refusal, Refused, Setting

_TOO_LARGE, _BAD_OPTIONS, _CLOSED = 2, 3, 4
_TO_FEW = [Published(count) for count in range(64)]


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _bytes_of(value: Setting) -> bytes:
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if isinstance(value, bytes | os.PathLike):
        return os.fsencode(value)
    if isinstance(value, list | tuple):
        return encode(",".join(map(str, value)))
    return encode(str(value))


def open_host(join: str | Sequence[str], settings: Mapping[str, Setting]) -> Host:
    pairs = [(name, _bytes_of(value)) for name, value in settings.items() if value is not None]
    addresses = [join] if isinstance(join, str) else join
    return Host(pairs + [("join", _bytes_of(address)) for address in addresses])


def _error_for(status: int) -> Exception:
    if status == _TOO_LARGE:
        return ValueError("the payload is too long for max_message, or for what may be retained")
    if status == _BAD_OPTIONS:
        return ValueError("a bad topic, class, channel or ttl")
    return Closed("the node has left") if status == _CLOSED else Refused(Refusal(status))


class NodeBase:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.name, self.address = host.identity()

    def publish(
        self,
        topic: str,
        payload: Payload,
        *,
        cls: Class = Class.RELIABLE_ORDERED,
        channel: int = 0,
        ttl: float | None = None,
        key: int | None = None,
        retain: bool = False,
    ) -> Published:
        """Queues the payload for each subscriber. The result names those that refused it."""
        result = self._host.publish(topic, payload, cls, channel, ttl, key, retain)
        if isinstance(result, int):
            return _TO_FEW[result] if result < len(_TO_FEW) else Published(result)
        status, accepted, refused = result
        if status != 0:
            raise _error_for(status)
        return Published(accepted, {name: Refusal(why) for name, why in refused.items()})

    def send(
        self,
        member: str,
        payload: Payload,
        *,
        cls: Class = Class.RELIABLE_ORDERED,
        channel: int = 0,
        ttl: float | None = None,
        key: int | None = None,
    ) -> None:
        """Queues the payload for one member, or raises `Refused`."""
        if status := self._host.send(encode(member), payload, cls, channel, ttl, key):
            raise _error_for(status)

    def clear_retained(self, topic: str) -> None:
        self._host.clear_retained(topic)

    def subscribers(self, topic: str) -> list[str]:
        """The live members that are known to subscribe."""
        return self._host.subscribers(topic)

    def members(self) -> list[Member]:
        """Every member, this one included, in order of name."""
        return [
            Member(name, address, metadata, MemberState(state), life, rtt, loss, rate, tuple(via))
            for name, address, metadata, state, life, rtt, loss, rate, via in self._host.members()
        ]

    def metrics(self) -> str:
        """The node's figures, in Prometheus's text format."""
        return self._host.metrics()

    def set_metadata(self, metadata: bytes) -> None:
        self._host.set_metadata(metadata)

    def set_keys(self, text: str) -> None:
        """Replaces the shared keys with those in a key file's text."""
        self._host.set_keys(text)

    def add_bulletins(self, text: str) -> None:
        """Takes lines from `taut ca revoke`, and spreads them."""
        self._host.add_bulletins(text)

    def record(self, max_bytes: int = 16 * 2**20) -> None:
        """Begins a new recording of packets and verdicts, for the visualizer."""
        self._host.record(max_bytes)

    def recording(self) -> str:
        """The recording as it stands. The node may have closed."""
        return self._host.recording()
