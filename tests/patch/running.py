"""Runs users' programs, with and without fastale."""

import subprocess
import sys
from pathlib import Path

SCRIPTS = Path(__file__).with_name("scripts")
RUN = [sys.executable, "-m", "fastale", "run"]


def run(command, status=0, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=280, **options
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def notices(done):
    lines = done.stderr.splitlines()
    return [line.removeprefix("fastale: ") for line in lines if line.startswith("fastale: ")]


def unchanged(*arguments, **options):
    """What `fastale run` says, for a program whose output it must not change."""
    theirs = run([sys.executable, *arguments], **options)
    ours = run([*RUN, *arguments], **options)
    assert ours.stdout == theirs.stdout != ""
    return notices(ours)
