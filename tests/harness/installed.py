"""Installing the build, and building against what was installed."""

import shlex
import subprocess

from . import BUILD, launcher


def shell(*command, cwd=None, **variables):
    """The stdout of a command that must succeed."""
    process = subprocess.run(command, cwd=cwd, env=launcher.environment(**variables), timeout=600,
                             stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def make(*arguments):
    """Without the options and variables of a make that runs the tests."""
    return shell("make", "-s", "-C", BUILD, *arguments, MAKEFLAGS="")


def link_flags(prefix):
    return shlex.split(shell("pkg-config", "--libs", "collshim", PKG_CONFIG_PATH=prefix / "lib/pkgconfig"))
