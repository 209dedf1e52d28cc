"""A fleet's station: it watches every robot, and sends each to a new place twice a second."""

import argparse
import asyncio
import contextlib
import itertools

import taut

places = itertools.count()


async def command(node: taut.Node, robot: str) -> None:
    while True:
        place = f"bay-{next(places)}"
        try:
            await node.request(robot, "move", place.encode(), timeout=2, channel=1)
            result = "Replied"
        except taut.RequestError as error:
            result = type(error).__name__  # After NotRun it has not moved; after Unknown, look.
        print("command", ascii(robot), place, result, flush=True)
        await asyncio.sleep(0.5)


async def watch_cameras(node: taut.Node) -> None:
    async for frame in node.subscribe("robot/*/camera", latest=True):
        print("frame", ascii(frame.sender), len(frame.payload), flush=True)


async def main(key_file: str, bind: str, advertise: str | None) -> None:
    async with taut.Node(
        name="station", bind=bind, advertise=advertise, key_file=key_file, priorities=[0, 4]
    ) as node:
        tasks = {"": asyncio.create_task(watch_cameras(node))}
        async for pose in node.subscribe("robot/*/pose", latest=True):
            if pose.sender not in tasks:
                tasks[pose.sender] = asyncio.create_task(command(node, pose.sender))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("key_file")
parser.add_argument("bind")
parser.add_argument("advertise", nargs="?")
with contextlib.suppress(KeyboardInterrupt):
    asyncio.run(main(**vars(parser.parse_args())))
