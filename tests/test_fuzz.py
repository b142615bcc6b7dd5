"""Replays the fuzzers' inputs: their seeds, and what they have found. scripts/fuzz looks for more."""

import subprocess

import pytest

from harness import BUILD, SOURCE, launcher


@pytest.mark.parametrize("target", ["config_reader", "run_reader"])
def test_replay(tmp_path, target):
    inputs = sorted((SOURCE / "tests/fuzz/inputs" / target).iterdir())
    process = subprocess.run([BUILD / "tests/fuzz" / target, *inputs], capture_output=True, timeout=120,
                             env=launcher.environment(TMPDIR=tmp_path), encoding="utf-8", errors="replace")
    assert inputs and (process.returncode, process.stdout) == (0, f"replayed {len(inputs)}\n"), process.stderr
