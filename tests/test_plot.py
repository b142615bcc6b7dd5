"""scripts/plot-bench.py takes medians over runs, and each case from the fastest peer."""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

SCRIPT = Path(__file__).parents[1] / "scripts" / "plot-bench.py"


def save(path, *cases):
    rows = [{"group": "small", "name": name, "status": "timed", "library_seconds": seconds, "ratio": ratio}
            for name, seconds, ratio in cases]
    path.write_text(json.dumps({"cases": rows}))
    return path


def plot(*words):
    return subprocess.run([SCRIPT, *words], capture_output=True, encoding="utf-8", timeout=120)


def test_table_and_plot(tmp_path):
    runs = [save(tmp_path / f"one.{run}.json", ("a", 1, ratio), ("b", 9, 8))
            for run, ratio in enumerate((50, 2, 1))]
    runs.append(save(tmp_path / "two.1.json", ("a", 5, 18), ("b", 3, 0.5)))
    done = plot(*runs, "--plot", tmp_path / "plot.svg")
    assert done.stdout.splitlines()[2:] == [
        "| one | 4.00 | 2.00, small a |", "| two | 3.00 | 0.50, small b |",
        "| best | 1.00 | 0.50, small b |"], done
    assert {"a", "b", "one", "best"} <= set(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())


def test_other_input_is_named(tmp_path):
    (tmp_path / "log.json").write_text("a log")
    done = plot(tmp_path / "log.json")
    assert done.returncode == 1 and "log.json: not the output of `collshim bench --json`" in done.stderr
