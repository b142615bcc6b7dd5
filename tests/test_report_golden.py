"""Runs that collshim once wrote must stay readable: golden/version-N is one in version N of the format.

Never write one anew. Each is `tests/mpi/reported shift add save migrate` at 4 ranks, built as particles.c,
less the machine's name and paths.
"""

import json

import pytest

from harness import SOURCE
from harness.reports import FORMATS, read

GOLDEN = SOURCE / "tests/golden"
LATEST = json.loads((SOURCE / "share/summary.schema.json").read_text())["properties"]["version"]["const"]


@pytest.mark.parametrize("version", range(1, LATEST + 1))
def test_every_version_is_read(version):
    run = GOLDEN / f"version-{version}"
    summary = json.loads((run / "summary.json").read_text())
    assert summary["version"] == version
    results = {form: read(form, run, status=86) for form in FORMATS}

    (finding,) = results["json"]["findings"]
    assert (finding["code"], finding["matrices"]["sent"][3]) == ("count-mismatch", [3, 3, 3, 3])
    costliest = results["json"]["sites"][0]
    assert (costliest["place"]["function"], costliest["calls"], costliest["last"]["rank"]) == ("shift", 10, 1)
    assert "Rank 1 is usually last at MPI_Alltoallv (particles.c:21 in shift)" in results["text"]
    assert results["junit"].find("*/failure").get("type") == "count-mismatch"
    where = results["sarif"]["results"][0]["locations"][0]["physicalLocation"]
    assert (where["artifactLocation"]["uri"], where["region"]["startLine"]) == ("particles.c", 53)
    assert sum(event["ph"] == "X" for event in results["perfetto"]) == summary["events"]
    (pictures,) = results["html"]["pictures"]
    assert len(pictures["timeline"]["calls"]) == summary["events"]
    assert [(file["name"], file["written"]) for file in pictures["files"]] == [("state.dat", 131072)]
    assert [piece["kind"] for piece in results["json"]["advice"]] == ["sparse", "imbalance", "tiny-pieces"]
