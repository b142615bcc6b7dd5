"""A program's AddressSanitizer reports its overruns although collshim, built without one, moves the data."""

import re

import pytest

from harness import CALLS, COMMAND, ONE_BLOCK_CALLS, SOURCE, build, files
from harness.installed import shell
from harness.transports import TWO_NODES
from test_random import KEYS, NEEDS_ONE_NODE, ONE_BLOCK_KEYS, table

pytestmark = build.without_sanitizers("collshim's own loads and stores are watched")

PROGRAMS = SOURCE / "tests/mpi"
ELEMENT_BYTES = 24
SMALL, LARGE = 1, 3000


def compiled(directory, *arguments):
    shell(*build.MPICC, "-g", "-fsanitize=address", "-D_GNU_SOURCE", f"-I{PROGRAMS}", "-o", "program",
          *arguments, cwd=directory)
    return directory / "program"


@pytest.fixture
def launch_sanitized(launch):
    def launch_with(options, *words, **more):
        return launch(COMMAND, "exec", *words, preload=False,
                      env={"ASAN_OPTIONS": f"detect_leaks=0:symbolize=0:{options}"}, **more)

    return launch_with


@pytest.fixture(scope="module")
def poisoned(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("poisoned"), PROGRAMS / "asan/poisoned.c",
                    PROGRAMS / "support/support.c", "-fsanitize-recover=address")


@pytest.fixture
def launch_poisoned(launch_sanitized, poisoned):
    def launch_with(calls, counts, **more):
        options = "halt_on_error=0:suppress_equal_pcs=0:print_legend=0:log_path=report"
        run = launch_sanitized(options, poisoned, calls, *counts, **more)
        run.assert_clean()
        return run

    return launch_with


def test_overruns_are_reported_and_holes_are_not_on_one_node(launch_poisoned):
    run = launch_poisoned("all", [SMALL, 50, LARGE, 10 * LARGE], config=files.using("direct"))
    run.assert_ran(dict.fromkeys(CALLS + ONE_BLOCK_CALLS, "shared_memory"))
    assert set(files.served(run)) == {"direct"}


def test_overruns_are_reported_and_holes_are_not_by_each_algorithm(launch_poisoned):
    names = {key: [row["name"] for keys, row in table() if key in keys and row["name"] not in NEEDS_ONE_NODE]
             for key in KEYS}
    counts = [first + index for first in (SMALL, LARGE) for index in range(max(map(len, names.values())))]
    config = files.using("two_phase", TWO_NODES)
    for key in KEYS:
        config["algorithms"][key] = [
            {"min_block_bytes": size, "max_block_bytes": size, "use": name}
            for first in (SMALL, LARGE) for index, name in enumerate(names[key])
            for size in [(first + index) * ELEMENT_BYTES]] + [{"use": "auto"}]
    run = launch_poisoned("others", counts, ranks=3, config=config)
    for key, call in KEYS.items():
        assert set(run.algorithms(call)) == set(names[key])
    assert set(files.served(run)) == {"two_phase"}


@pytest.mark.parametrize("algorithm", ["relay", "node_aware"])
def test_overruns_in_one_block_calls_between_nodes(launch_poisoned, algorithm):
    keys = [key for keys, row in table(ONE_BLOCK_KEYS) if row["name"] == algorithm for key in keys]
    config = {"algorithms": dict.fromkeys(keys, algorithm), **TWO_NODES.config}
    run = launch_poisoned("one_block", [SMALL, 50], ranks=3, config=config)
    for key in keys:
        assert run.algorithms(ONE_BLOCK_KEYS[key])[algorithm], key


@pytest.mark.parametrize("flags, accesses", [
    pytest.param([], {"send": "READ", "receive": "WRITE"}, id="shared_runtime"),
    pytest.param(["-static-libasan"], {"receive": "READ"}, id="static_runtime"),
])
def test_an_overrun_of_one_int_ends_the_job(launch_sanitized, tmp_path, flags, accesses):
    program = compiled(tmp_path, PROGRAMS / "asan/overrun.c", *flags)
    options = "replace_intrin=0"  # MPICH 5.0's MPI_Init copies from past a buffer's end
    run = launch_sanitized(options, program, "neither")
    run.assert_clean()
    run.assert_ran({"MPI_Alltoall": "shared_memory"})
    for side, access in accesses.items():
        run = launch_sanitized(options, program, side)
        assert run.status != 0 and "AddressSanitizer: heap-buffer-overflow" in run.stderr, str(run)
        assert re.search(rf"^{access} of size", run.stderr, re.MULTILINE), str(run)
