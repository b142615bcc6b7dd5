"""Any one of collshim's allocations may fail: see mpi/out_of_memory/out_of_memory.h.

Those called data fail in turn, and a sample of the bulk. With CS_BULK_STRIDE=1 all do, which takes minutes.
"""

import json
import os

import pytest

from harness import BUILD, CALLS, ONE_BLOCK_CALLS
from harness.reports import read

MODULE = BUILD / "tests/mpi/out_of_memory/.libs/job.so"
STRIDE = int(os.environ.get("CS_BULK_STRIDE", 293))
FIRST = int(os.environ.get("CS_SEED", 0)) % STRIDE + 1

CONFIG = {"check": {"on_error": "raise", "suppress": [{"code": "stall", "frame": "nowhere"}]},
          "algorithms": {"alltoallw": "pairwise", "file_write": "two_phase", "file_read": "two_phase"},
          "trace": {"max_bytes": 200000}, "log": "none"}


@pytest.mark.matrix
@pytest.mark.parametrize("victim, ranks, nodes", [(0, 2, 1), (1, 3, 2), (-1, 2, 2)],
                         ids=["rank_0", "rank_1_of_two_nodes", "all_ranks"])
def test_any_one_allocation_fails(launch, tmp_path, victim, ranks, nodes):
    (tmp_path / "base.json").write_text(json.dumps(CONFIG))
    config = {"extends": "base.json", "check": {"results": nodes == 1}, "transport": {"pretend_nodes": nodes}}
    # What collshim keeps until the process ends is lost with each run's module.
    env = {"ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":detect_leaks=0"}
    run = launch("tests/mpi/out_of_memory/driver", MODULE, victim, 1, 1, FIRST, STRIDE, ranks=ranks,
                 config=config, preload=False, directory=tmp_path, timeout=600 + 6000 // STRIDE, env=env)
    assert run.status == 0, str(run)
    assert run.figure("data") > 100 and run.figure("bulk") * STRIDE > 1000

    (intact,) = read("json", *run.output.glob("data-0-*"), status=86)["runs"]
    assert sorted(finding["code"] for finding in intact["findings"]) == ["type-alias", "type-mismatch"]
    (path,) = run.output.glob("data-0-*/summary.json")
    sites = json.loads(path.read_bytes())["sites"]
    for call in [*CALLS, *ONE_BLOCK_CALLS, "MPI_File_write_all", "MPI_File_read_at_all"]:
        served = {each["algorithm"] for site in sites if site["call"] == call for each in site["algorithms"]}
        assert served - {"library", "none"}, call

    for path in run.output.glob("*/findings/*"):
        assert json.loads(path.read_bytes())["code"] in ("type-alias", "type-mismatch"), path
    for path in run.output.glob("*/summary.json"):
        summary = json.loads(path.read_bytes())
        assert summary["errors"] <= 1 and summary["warnings"] <= 1, path
