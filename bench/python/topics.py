"""Messages a second by topic between two Python processes on loopback, in each form of node."""

import argparse
import asyncio
import multiprocessing
import statistics
import time

import taut

TOPIC = "robot/7/pose"
ANY_PORT = "127.0.0.1:0"


async def publish_async(address: str, payload: bytes, count: int) -> None:
    async with taut.Node(name="publisher", bind=ANY_PORT, join=address) as node:
        await node.wait_for_subscribers(TOPIC)
        for _ in range(count):
            while not node.publish(TOPIC, payload):
                await node.writable()
        await node.drain()


def publish(form: str, address: str, payload: bytes, count: int) -> None:
    if form == "asyncio":
        asyncio.run(publish_async(address, payload, count))
        return
    with taut.BlockingNode(name="publisher", bind=ANY_PORT, join=address) as node:
        node.wait_for_subscribers(TOPIC)
        for _ in range(count):
            while not node.publish(TOPIC, payload):
                node.writable()
        node.drain()


def start_publisher(form: str, address: str, size: int, count: int) -> None:
    arguments = (form, address, bytes(size), count + 1)
    multiprocessing.get_context("spawn").Process(target=publish, args=arguments).start()


async def measure_async(size: int, count: int) -> float:
    async with taut.Node(name="subscriber", bind=ANY_PORT) as node:
        messages = node.subscribe(TOPIC)
        start_publisher("asyncio", node.address, size, count)
        await anext(messages)
        start, left = time.perf_counter(), size * count
        async for message in messages:
            left -= len(message.payload)
            if left == 0:
                break
        return count / (time.perf_counter() - start)


def measure_blocking(size: int, count: int) -> float:
    with taut.BlockingNode(name="subscriber", bind=ANY_PORT) as node:
        messages = node.subscribe(TOPIC)
        start_publisher("blocking", node.address, size, count)
        next(messages)
        start, left = time.perf_counter(), size * count
        for message in messages:
            left -= len(message.payload)
            if left == 0:
                break
        return count / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=32, help="bytes in each message")
    parser.add_argument("--count", type=int, default=1_000_000, help="messages in each run")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    if min(options.size, options.count, options.runs) < 1:
        parser.error("each number must be at least 1")

    for form in ("asyncio", "blocking"):
        rates = []
        for _ in range(options.runs):
            if form == "asyncio":
                rates.append(asyncio.run(measure_async(options.size, options.count)))
            else:
                rates.append(measure_blocking(options.size, options.count))
            for child in multiprocessing.active_children():
                child.join()
        spread = f"{min(rates):,.0f} to {max(rates):,.0f}"
        print(f"{form}: {statistics.median(rates):,.0f} messages a second ({spread})")


if __name__ == "__main__":
    main()
