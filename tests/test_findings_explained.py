"""`collshim explain`, and the page of the manual that it prints."""

import re

import pytest

from harness import SOURCE
from test_cli import collshim, output_of

PAGE = (SOURCE / "docs/findings.md").read_text()
SECTIONS = dict(section.split("\n\n", 1) for section in PAGE.split("\n### ")[1:])
CLASSES = dict(re.findall(r'X\(\w+, "([a-z-]+)", (\w+)\)', (SOURCE / "src/base/code.h").read_text()))
BY_ARGUMENT = {"invalid-argument", "view-invalid"}  # the mistake decides their class


def test_every_code_has_its_section():
    assert "count-mismatch" in CLASSES and set(CLASSES) <= set(SECTIONS)
    for code, error_class in CLASSES.items():
        named = set(re.findall(r"MPI_ERR_\w+", SECTIONS[code]))
        assert error_class in named if code in BY_ARGUMENT else named <= {error_class}


@pytest.mark.parametrize("code", SECTIONS)
def test_explain_gives_the_section(code):
    text = output_of("explain", code)
    assert text.split() == [f"{code}:"] + re.sub(r"```c?|`", "", SECTIONS[code]).split()
    wrong, right = re.search(r"\n\nWrong:\n\n((?:    .+\n)+)\nRight:\n\n((?:    .+\n)+)\Z", text).groups()
    assert wrong != right


def test_explain_lists_the_codes():
    assert [line.split(None, 1) for line in output_of("explain").splitlines()] == \
        [[code, text.split("\n\n")[0].replace("`", "")] for code, text in SECTIONS.items()]


def test_explain_has_help():
    assert "\n  explain " in output_of("--help")
    assert output_of("explain", "--help").startswith("Usage: collshim explain")


@pytest.mark.parametrize("arguments, message", [
    (["count-mismach"], 'unknown code "count-mismach". Did you mean "count-mismatch"?'),
    (["recv_overlap"], 'Did you mean "recv-overlap"?'),
    ([""], "Choose from: count-mismatch, "),
    (["stall", "stall"], 'unexpected argument "stall"'),
])
def test_explain_refuses(arguments, message):
    process = collshim("explain", *arguments)
    assert (process.returncode, process.stdout) == (2, "")
    assert message in process.stderr
