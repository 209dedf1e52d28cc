"""Runs each program of the manual outside the checkout, and has mypy check it."""

import re
import unittest
from pathlib import Path

from pair import run_python

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/python.md").read_text()
EXAMPLES = re.findall(r"```python\n(.*?)```\n+```text\n(.*?)```", PAGE, re.DOTALL)


class Manual(unittest.TestCase):
    def test_each_example_prints_what_the_page_says(self) -> None:
        self.assertEqual(len(EXAMPLES), PAGE.count("```python"))
        for program, printed in EXAMPLES:
            result = run_python("-X", "dev", "-c", program)
            self.assertEqual((result.stdout, result.stderr), (printed, ""))

    def test_the_examples_type_check_against_the_installed_package(self) -> None:
        programs = "\n".join(program for program, _ in EXAMPLES)
        result = run_python("-m", "mypy", "--strict", "-c", programs)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_the_benchmark_measures_both_forms(self) -> None:
        result = run_python(str(ROOT / "bench/python/topics.py"), "--count=5000", "--runs=1")
        self.assertRegex(result.stdout, r"^asyncio: [1-9].*\nblocking: [1-9].*\n$", result.stderr)
