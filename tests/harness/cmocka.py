"""Runs the program built from tests/unit/test_NAME.c once, and reports each of its cases as one test."""

import re
import subprocess
import tempfile
from functools import cached_property

import pytest

from . import BUILD, launcher

LISTED = re.compile(r"\bcmocka_unit_test\w*\(\s*(\w+)")
START = re.compile(r"^\[ RUN +\] (.+)$", re.MULTILINE)


class Program(pytest.File):
    def collect(self):
        names = LISTED.findall(self.path.read_text())
        assert names, f"{self.path} lists no cmocka_unit_test"
        for name in names:
            yield Case.from_parent(self, name=name)

    @cached_property
    def process(self):
        command = ["timeout", "-k", "5", "300", BUILD / "tests" / "unit" / self.path.stem]
        with tempfile.TemporaryDirectory() as directory:
            return subprocess.run(command, cwd=directory, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                  env=launcher.environment(CMOCKA_MESSAGE_OUTPUT="STDOUT"),
                                  encoding="utf-8", errors="backslashreplace")

    @cached_property
    def results(self):
        """(verdict, output) by name. Where the program fails and no case does, all count as failed."""
        pieces = START.split(self.process.stdout)
        results = {}
        for name, output in zip(pieces[1::2], pieces[2::2]):
            found = re.search(rf"\[ +(OK|SKIPPED|FAILED) +\] {re.escape(name)}$", output, re.MULTILINE)
            results[name] = (found[1] if found else "FAILED", output)
        listed = LISTED.findall(self.path.read_text())
        is_explained = any(verdict == "FAILED" and name in listed for name, (verdict, _) in results.items())
        return results if self.process.returncode == 0 or is_explained else {}


class Case(pytest.Item):
    def runtest(self):
        process = self.parent.process
        if self.name not in self.parent.results and self.parent.results and "test(s) run." in process.stdout:
            pytest.skip("the case is not compiled for this MPI")
        verdict, output = self.parent.results.get(self.name, ("FAILED", process.stdout))
        if verdict == "SKIPPED":
            pytest.skip("the case skipped itself")
        if verdict == "FAILED":
            pytest.fail(f"status {process.returncode}\n{output}", pytrace=False)

    def reportinfo(self):
        return self.path, 0, self.name
