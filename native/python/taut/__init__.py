"""Reliable UDP, topics and requests for fleets on lossy links."""

from ._blocking import BlockingNode, BlockingSubscription
from ._native import Closed, Message, generate_key
from ._node import Node
from ._subscription import Subscription
from ._types import (
    Class,
    Failed,
    Member,
    MemberState,
    NoService,
    NotRun,
    Published,
    Refusal,
    Refused,
    RequestError,
    Unknown,
)

__all__ = [
    "BlockingNode",
    "BlockingSubscription",
    "Class",
    "Closed",
    "Failed",
    "Member",
    "MemberState",
    "Message",
    "NoService",
    "Node",
    "NotRun",
    "Published",
    "Refusal",
    "Refused",
    "RequestError",
    "Subscription",
    "Unknown",
    "generate_key",
]
