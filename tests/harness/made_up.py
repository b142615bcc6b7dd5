"""Writes run directories with figures that a test chooses, at sizes that no test could launch."""

import json
from collections import Counter

WORLD, FILE = "00000000000000aa", "00000000000000ff"
ONLY_CHECKED = {"algorithm": "library", "why": "collshim only checks this call"}


def place(line, file="src/app.c", function="step"):
    return {"text": f"{file.split('/')[-1]}:{line} in {function}", "library": "app", "offset": line,
            "function": function, "file": file, "line": line}


def site(line, waiting, moving=0.001, call="MPI_Alltoallv", ranks=None, calls=10, each=1000,
         algorithm="windowed", why="defaults: auto", **more):
    """`waiting` has the seconds of each of the `ranks`; `each` is the bytes that a rank sends in a call."""
    ranks = ranks or range(len(waiting))

    def time(seconds):
        return {"sum": sum(seconds), "min": min(seconds), "min_rank": ranks[seconds.index(min(seconds))],
                "max": max(seconds), "max_rank": ranks[seconds.index(max(seconds))]}

    rank_calls, limit = calls * len(ranks), 1 << each.bit_length()
    return {"id": f"{line:016x}", "call": call, "place": place(line), "calls": calls, "checked": calls,
            "ranks": len(ranks), "rank_calls": rank_calls, "bytes_sent": rank_calls * each,
            "bytes_received": 0 if "File" in call else rank_calls * each, "waiting_seconds": time(waiting),
            "moving_seconds": time([moving] * len(ranks)), "unchecked": {},
            "sizes": [{"min_bytes": limit // 2, "max_bytes": limit - 1, "rank_calls": rank_calls}],
            "algorithms": [{"algorithm": algorithm, "why": why, "calls": calls}], **more}


def communicator(size, between, name="MPI_COMM_WORLD"):
    """between(i, j) gives the bytes from row i to column j."""
    side = min(size, 64)
    traffic = [[between(i, j) for j in range(side)] for i in range(side)]
    return {"id": WORLD, "name": name, "size": size, "nodes": 1, "group_size": size // side,
            "world_ranks": list(range(0, size, size // side)), "handles": 1, "calls": 10, "ranks": size,
            "bytes_sent": sum(map(sum, traffic)), "traffic": traffic}


def finding(at, severity="error", code="count-mismatch", name="MPI_COMM_WORLD", **more):
    return {"format": "collshim-finding", "version": 1, "code": code, "severity": severity,
            "call": "MPI_Alltoallv", "communicator": {"id": WORLD, "name": name, "size": 4}, "sequence": 1,
            "ranks": [{"rank": 0, "world_rank": 0, "text": "rank 0 sends", "site": at, "stack": [at]}],
            "details": [], "text": f"collshim: {severity}: {code}: MPI_Alltoallv on {name}\n", "count": 1,
            "reporter": 0, "ts": 50.0, **more}


def write_run(directory, sites=(), communicators=(), findings=(), ranks=4, **more):
    (directory / "findings").mkdir(parents=True)
    (directory / "trace").mkdir()
    calls, found = sum(each["calls"] for each in sites), Counter(each["severity"] for each in findings)
    summary = {"format": "collshim-summary", "version": 1, "collshim": "0.1.0", "status": "finished",
               "label": directory.name, "command": ["./app"], "job_id": None, "ranks": ranks, "nodes": 1,
               "mpi": {"library": "none", "standard": "3.1"}, "started": "2026-01-01T00:00:00Z",
               "duration_seconds": 1.0, "ranks_reported": ranks, "calls": calls, "checked": calls,
               "errors": found["error"], "warnings": found["warning"], "events": 0, "dropped_events": 0,
               "dropped_findings": 0, "dropped_rank_calls": 0, "output_error": None,
               "config": {"check": {"calls": "all"}}, "sites": sites, "communicators": communicators, **more}
    (directory / "summary.json").write_text(json.dumps(summary))
    for number, each in enumerate(findings, 1):
        (directory / f"findings/rank-0-{number:04}.json").write_text(json.dumps(each))
    return directory


def event(ts, waiting, moving, line=10, call="MPI_Alltoallv", **more):
    return {"name": call, "ph": "X", "pid": 0, "tid": 1, "ts": round(ts, 3),
            "dur": round(waiting + moving, 3),
            "args": {"communicator": WORLD, "sequence": 1, "bytes_sent": 1000, "bytes_received": 1000,
                     "waiting_us": round(waiting, 3), "moving_us": round(moving, 3), "algorithm": "windowed",
                     "why": "defaults: auto", "site": f"{line:016x}", "place": place(line)["text"],
                     "checked": True, **more}}


def file_write(ts, start, end, sent):
    return event(ts, 10, 500, 20, "MPI_File_write_all", communicator=FILE, bytes_sent=sent, bytes_received=0,
                 file_start=start, file_end=end, pieces=1, system_calls=1)


def write_trace(directory, rank, events, node=0, origin=1e6, uncertainty=0, file="out.dat"):
    """`origin` is where the rank puts the run's start on its node's clock."""
    def metadata(kind, **arguments):
        return {"name": f"collshim_{kind}", "ph": "M", "pid": rank + 1, "tid": 1, "args": arguments}

    clock = {"ts": 5.0, "uncertainty_us": uncertainty, "monotonic_us": origin + 5, "unix_us": 0}
    heading = [metadata("start", format="collshim-trace", version=1, rank=rank, node=node, host="node",
                        clock=clock),
               metadata("communicator", id=FILE, name=file, size=4, nodes=1, file=True),
               *(metadata("site", id=f"{line:016x}", place=place(line)) for line in (10, 20))]
    with open(directory / f"trace/rank-{rank}.json", "w") as trace:
        trace.write("[\n")
        trace.writelines(json.dumps(each) + ",\n" for each in heading)
        trace.writelines(json.dumps({**each, "pid": rank + 1}) + ",\n" for each in events)
        trace.write(json.dumps(metadata("end", events=0, dropped_events=0, clock=clock)) + "\n]\n")


def write_large_run(directory, ranks=4096, traced=256, steps=50):
    """A halo exchange in which rank 77 is late, and a checkpoint."""
    late = [0.01 if rank == 77 else 0.4 for rank in range(ranks)]
    sites = [site(10, late, 0.2, calls=steps, each=1 << 20),
             site(20, [0.001] * ranks, 0.05, "MPI_File_write_all", calls=1, each=1 << 20, algorithm="direct")]
    halo = communicator(ranks, lambda i, j: {0: 40 << 26, 1: 5 << 26, 8: 1 << 26}.get(abs(i - j), 0))
    write_run(directory, sites, [halo], ranks=ranks, nodes=ranks // 64)
    for rank in range(traced):
        wait = 200 if rank == 77 else 6000 + rank * 37 % 2000
        events = [event(step * 19000 + 15000 - wait, wait, 4000) for step in range(steps)]
        events.append(file_write(steps * 19000, rank << 20, (rank + 1) << 20, 1 << 20))
        write_trace(directory, rank, events, node=rank // 64, uncertainty=rank // 64 * 2)
    return directory
