"""A node in a process that is busy, interrupted, forked or at its end."""

import ctypes
import shlex
import signal
import subprocess
import sys
import time
import unittest

from pair import ANY_PORT, LONG, run_python

import taut

JOIN = 'name="child", bind="127.0.0.1:0", join=sys.argv[1], preset="patient"'

VISITOR = """
import re, sys, time, taut
with taut.BlockingNode(name="child", bind="127.0.0.1:0", join=sys.argv[1]) as node:
    node.send("parent", b"acknowledged")
    assert node.drain(60) == 0
    def count(name):
        return int(re.search(rf"^taut_{name}_total.* (\\d+)$", node.metrics(), re.M)[1])
    while count("probes") - count("probes_failed") < 4:
        assert count("probes_failed") < 4
        time.sleep(0.05)
"""

INTERRUPTED = {
    "asyncio": f"""
import asyncio, sys, taut
async def main():
    async with taut.Node({JOIN}) as node:
        node.send("parent", b"ready")
        await anext(node.subscribe("t"))
asyncio.run(main())
""",
    "blocking": f"""
import sys, taut
with taut.BlockingNode({JOIN}) as node:
    node.send("parent", b"ready")
    node.subscribe("t").get()
""",
}

NEVER_CLOSED = f"""
import sys, taut
node = taut.BlockingNode({JOIN})
node.send("parent", bytes(1_000_000))
"""

FORKED = f"""
import os, sys, taut
with taut.BlockingNode({JOIN}) as node:
    quiet = node.subscribe("t")
    if os.fork() == 0:
        for call in (lambda: node.publish("t", b""), quiet.get, node.drain):
            try:
                call()
            except taut.Closed:
                print("closed")
        sys.exit()
    print(os.wait()[1], node.request("parent", "echo", b"still here", timeout=60).decode())
"""


class Process(unittest.TestCase):
    def setUp(self) -> None:
        self.node = taut.BlockingNode(name="parent", bind=ANY_PORT, preset="patient")
        self.addCleanup(self.node.close)
        self.inbox = self.node.messages()

    def child_state(self) -> taut.MemberState:
        """Once it is no longer live."""
        while (child := self.node.members()[0]).live:
            time.sleep(0.01)
        return child.state

    def test_the_node_answers_while_the_interpreter_is_locked(self) -> None:
        command = shlex.join([sys.executable, "-c", VISITOR, self.node.address])
        self.assertEqual(ctypes.PyDLL(None).system(command.encode()), 0)  # This keeps the lock.
        self.assertEqual(self.inbox.get(0).payload, b"acknowledged")

    def test_ctrl_c_ends_a_wait_and_leaves(self) -> None:
        for form, program in INTERRUPTED.items():
            handler = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
            command = [sys.executable, "-c", handler + program, self.node.address]
            with self.subTest(form), subprocess.Popen(command, stderr=subprocess.PIPE) as child:
                self.inbox.get(LONG)
                child.send_signal(signal.SIGINT)
                self.assertIn(b"\nKeyboardInterrupt\n", child.communicate(timeout=LONG)[1])
                self.assertEqual(self.child_state(), taut.MemberState.LEFT)

    def test_a_node_that_is_never_closed_delivers_and_leaves_at_exit(self) -> None:
        result = run_python("-c", NEVER_CLOSED, self.node.address)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertEqual(len(self.inbox.get(LONG).payload), 1_000_000)
        self.assertEqual(self.child_state(), taut.MemberState.LEFT)

    def test_a_forked_process_cannot_use_the_node_or_disturb_it(self) -> None:
        self.node.serve("echo", lambda request: request.payload)
        result = run_python("-W", "ignore", "-c", FORKED, self.node.address)
        self.assertEqual((result.stdout, result.stderr), ("closed\n" * 3 + "0 still here\n", ""))
