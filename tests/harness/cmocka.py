"""Runs the program built from tests/unit/test_NAME.c, and reports each of its cases as one test."""

import re
import subprocess
import tempfile

import pytest

from . import BUILD, launcher

START = re.compile(r"^\[ RUN +\] (.+)$", re.MULTILINE)


class Program(pytest.File):
    """Runs during collection, since a cmocka program names its cases only by running them."""

    def collect(self):
        command = ["timeout", "-k", "5", "300", BUILD / "tests" / "unit" / self.path.stem]
        with tempfile.TemporaryDirectory() as directory:
            process = subprocess.run(command, cwd=directory, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                     env=launcher.environment(CMOCKA_MESSAGE_OUTPUT="STDOUT"),
                                     encoding="utf-8", errors="backslashreplace")
        pieces = START.split(process.stdout)
        verdicts = set()
        for name, output in zip(pieces[1::2], pieces[2::2]):
            found = re.search(rf"\[ +(OK|SKIPPED|FAILED) +\] {re.escape(name)}$", output, re.MULTILINE)
            verdict = found[1] if found else "FAILED"
            verdicts.add(verdict)
            yield Case.from_parent(self, name=name, verdict=verdict, output=output)
        if not verdicts or (process.returncode != 0 and "FAILED" not in verdicts):
            output = f"status {process.returncode}\n{process.stdout}"
            yield Case.from_parent(self, name="program", verdict="FAILED", output=output)


class Case(pytest.Item):
    def __init__(self, *, verdict, output, **rest):
        super().__init__(**rest)
        self.verdict = verdict
        self.output = output

    def runtest(self):
        if self.verdict == "SKIPPED":
            pytest.skip("the case skipped itself")
        if self.verdict == "FAILED":
            pytest.fail(self.output, pytrace=False)

    def reportinfo(self):
        return self.path, 0, self.name
