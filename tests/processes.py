"""Runs a script in a fresh interpreter, for what a test must not do to its own process."""

import subprocess
import sys
import textwrap


def run_python(*parts, **options):
    """What the script printed. It must end well, and within two minutes."""
    script = "\n".join(map(textwrap.dedent, parts))
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
