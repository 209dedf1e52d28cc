"""Runs each program of the manual outside the checkout, and has mypy check it."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text()
EXAMPLES = re.findall(r"```python\n(.*?)```\n+```text\n(.*?)```", PAGE, re.DOTALL)


def run_python(*arguments: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as elsewhere:
        command = [sys.executable, *arguments]
        return subprocess.run(command, cwd=elsewhere, capture_output=True, text=True, timeout=600)


class Manual(unittest.TestCase):
    def test_each_example_prints_what_the_page_says(self) -> None:
        self.assertEqual(len(EXAMPLES), PAGE.count("```python"))
        for program, printed in EXAMPLES:
            result = run_python("-X", "dev", "-c", program)
            self.assertEqual((result.stdout, result.stderr), (printed, ""))

    def test_the_package_and_the_examples_are_typed(self) -> None:
        programs = "\n".join(program for program, _ in EXAMPLES)
        for target in (["-p", "taut"], ["-c", programs]):
            result = run_python("-m", "mypy", "--strict", *target)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
