"""Mistyped variables, and input past its limits. unit/test_config.c has the config's text and size."""

import re

from harness import SOURCE
from test_cli import collshim, output_of

LIMITS = (SOURCE / "docs/limits.md").read_text()


def test_variables_without_effect_are_named():
    process = collshim("config", "check", COLLSHIM_CONFG="a.json", COLLSHIM_OUTPUT_DIR="out",
                       COLLSHIM_CONTACT_SECONDS="5m", COLLSHIM_ROOT="/opt", COLLSHIM_LABEL="fine",
                       **{"COLLSHIM_\x1b[2J": ""})
    assert process.returncode == 0
    assert [line.removeprefix("collshim: warning: COLLSHIM_") for line in process.stderr.splitlines()] == [
        "CONFG is unknown, and ignored. Did you mean COLLSHIM_CONFIG?",
        "OUTPUT_DIR is unknown, and ignored. Did you mean COLLSHIM_OUTPUT?",
        r"\x1b[2J is unknown, and ignored. Options go in COLLSHIM_CONFIG; "
        "`collshim --help` lists the variables.",
        "CONTACT_SECONDS is not a whole number above 0, and is ignored."]


def test_the_source_the_help_and_the_manual_have_the_same_variables():
    listed = re.findall(r"^  (COLLSHIM_\w+)", output_of("--help"), re.MULTILINE)
    assert re.findall(r"^\| `(COLLSHIM_\w+)`", (SOURCE / "docs/config.md").read_text(), re.M) == listed
    source = "".join(path.read_text() for path in SOURCE.glob("src/**/*.c"))
    assert set() < set(re.findall(r'\("(COLLSHIM_\w+)"[,)]', source)) <= set(listed)


def test_a_job_warns_once_of_an_unknown_variable_and_decodes_the_deepest_type(launch):
    run = launch("tests/mpi/resource_cases", "deepest_type", env={"COLLSHIM_LABLE": "x"})
    run.assert_clean()
    run.assert_ran({"MPI_Alltoall": "shared_memory"})
    assert run.stderr.count("Did you mean COLLSHIM_LABEL?") == run.log.count("COLLSHIM_LABLE") == 1
    assert "nested" not in run.stderr


def test_a_deeper_type_goes_to_the_library_with_one_note(launch):
    run = launch("tests/mpi/resource_cases", "too_deep_type")
    run.assert_clean()
    run.assert_ran({"MPI_Alltoall": "library"})
    assert all("a datatype could not be decoded" in choice["why"] for choice in run.choices("MPI_Alltoall"))
    assert [[event["args"].get("unchecked") for event in events if event["name"] == "MPI_Alltoall"]
            for events in run.events.values()] == [["blocks"] * 2] * 2
    (limit,) = re.findall(r"note: .* nested over (\d+) deep", run.stderr)
    assert f"| {limit} constructors deep |" in LIMITS
