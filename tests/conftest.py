"""Fixtures for all tests, the collection of cmocka programs, and the closing count."""

import itertools
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import cmocka, installed, launcher  # noqa: E402


@pytest.fixture
def launch(tmp_path):
    """harness.launcher.launch, with a new working directory for each launch."""
    numbers = itertools.count(1)

    def launch_in_new_directory(program, *arguments, **options):
        options.setdefault("directory", tmp_path / f"launch-{next(numbers)}")
        return launcher.launch(program, *arguments, **options)

    return launch_in_new_directory


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """Where the build has been installed."""
    path = tmp_path_factory.mktemp("prefix")
    installed.make("install", f"prefix={path}", f"bindir={path}/bin", f"libdir={path}/lib")
    return path


def pytest_collect_file(file_path, parent):
    if file_path.parent.name == "unit" and file_path.match("test_*.c"):
        return cmocka.Program.from_parent(parent, path=file_path)
    return None


def pytest_addoption(parser):
    parser.addoption("--count-file", type=Path, help="write 'N passed, N failed' to this file")


def pytest_terminal_summary(terminalreporter, config):
    def count(*outcomes):
        return sum(len(terminalreporter.stats.get(outcome, [])) for outcome in outcomes)

    line = f"{count('passed')} passed, {count('failed', 'error')} failed"
    if count("skipped"):
        line += f", {count('skipped')} skipped"
    if path := config.getoption("count_file"):
        path.write_text(line + "\n")
