"""What a job left behind, and the assertions that most tests make about it."""

import json
import re
import shlex
from collections import Counter
from functools import cached_property

from . import schemas

CLOSING_LINE = re.compile(r"^collshim: ([\d,]+) calls? checked, (\d+) errors?, (\d+) warnings?", re.MULTILINE)


def names(algorithms):
    """One algorithm's name, or a set of them, as a set."""
    return {algorithms} if isinstance(algorithms, str) else set(algorithms)


class Run:
    """A finished job: `status`, `stdout`, `stderr`. Its files are read and validated at first use."""

    def __init__(self, process, output):
        self.command = process.args
        self.status = process.returncode
        self.stdout = process.stdout
        self.stderr = process.stderr
        self.output = output

    def __str__(self):
        return (f"$ {shlex.join(self.command)}\nstatus {self.status}\n"
                f"--- stdout\n{self.stdout[-4000:]}--- stderr\n{self.stderr[-4000:]}")

    @cached_property
    def directory(self):
        """The run's own directory, the only one under COLLSHIM_OUTPUT."""
        found = [path for path in self.output.glob("*") if path.is_dir() and not path.is_symlink()]
        assert len(found) == 1, str(self)
        return found[0]

    @cached_property
    def summary(self):
        return schemas.validated("summary", json.loads((self.directory / "summary.json").read_bytes()))

    @cached_property
    def findings(self):
        paths = sorted(self.directory.glob("findings/*.json"))
        return [schemas.validated("finding", json.loads(path.read_bytes())) for path in paths]

    @cached_property
    def traces(self):
        """Each rank's whole trace file, by world rank. Validation is slow: keep such runs short."""
        return {int(path.stem.split("-")[1]): schemas.validated("trace", json.loads(path.read_bytes()))
                for path in self.directory.glob("trace/rank-*.json")}

    @cached_property
    def events(self):
        """The events of MPI calls, in the order of each rank's file, by world rank."""
        return {rank: [event for event in trace if event["ph"] == "X"] for rank, trace in self.traces.items()}

    @cached_property
    def log(self):
        return (self.directory / "log.txt").read_text()

    def choices(self, call):
        """The summary's {"algorithm", "why", "calls"} entries for one call, over all its sites."""
        sites = [site for site in self.summary["sites"] if site["call"] == call]
        return [entry for site in sites for entry in site["algorithms"]]

    def algorithms(self, call):
        """How often each algorithm served `call`."""
        counts = Counter()
        for entry in self.choices(call):
            counts[entry["algorithm"]] += entry["calls"]
        return counts

    def assert_clean(self):
        """The job succeeded, collshim saw it to its end, and found nothing."""
        assert self.status == 0, str(self)
        assert [line[1:] for line in CLOSING_LINE.findall(self.stderr)] == [("0", "0")], str(self)
        assert self.findings == []
        assert (self.summary["errors"], self.summary["warnings"]) == (0, 0)

    def assert_ran(self, expected):
        """Each call of the dict `expected` was made, and was always served by the algorithm given for it,
        or by one of the set given."""
        for call, algorithm in expected.items():
            assert set() < set(self.algorithms(call)) <= names(algorithm), f"{call}: {self.choices(call)}"

    def assert_served(self, expected, also=()):
        """For programs that make only some of the calls in `expected`, but at least one: the algorithm given
        for a call served it, and no other did but those in `also`."""
        made = [call for call in expected if self.algorithms(call)]
        assert made, self.summary["sites"]
        for call in made:
            wanted, served = names(expected[call]), set(self.algorithms(call))
            assert served & wanted and served <= wanted | set(also), f"{call}: {self.choices(call)}"

    def figure(self, name):
        """N of the one line "NAME N" that the program printed."""
        (number,) = re.findall(rf"^{name} (\d+)$", self.stdout, re.MULTILINE)
        return int(number)
