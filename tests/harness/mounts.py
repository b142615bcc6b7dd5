"""Small and missing file systems, in mount namespaces that end with the test."""

import subprocess

import pytest

UNSHARE = ["unshare", "--map-root-user", "--mount"]


def within(script, directory):
    """The start of a command that runs after `script` has mounted something. Skips without the privilege."""
    command = [*UNSHARE, "sh", "-ec", f'{script}\nexec "$@"', "sh"]
    trial = subprocess.run([*command, "true"], cwd=directory, capture_output=True, text=True)
    if trial.returncode != 0:
        pytest.skip(f"cannot mount in a namespace of the test's own: {trial.stderr.strip()}")
    return command
