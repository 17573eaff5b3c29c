"""The `toonshade` command. Each module in _COMMANDS has add_command(subparsers), which gives its
parser a default for `run`: a function of the parsed arguments."""

from __future__ import annotations

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from toonshade import __version__
from toonshade.cli import demo, export, info, render, turntable

_COMMANDS = (demo, render, turntable, info, export)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        _report("error", f"{message}. See `{self.prog} --help`.")
        raise SystemExit(2)


def _report(level: str, message: object) -> None:
    print(f"toonshade: {level}: {info.printable(' '.join(str(message).split()))}", file=sys.stderr)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    _report("warning", message)


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename2 or error.filename}: {error.strerror}"
    if isinstance(error, (ValueError, TypeError, OSError, ImportError)):
        return str(error)
    return f"{type(error).__name__}: {error}"


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    parser = _Parser(prog="toonshade", description="Toon and other stylised shading, on any CPU.")
    parser.add_argument("--version", action="version", version=f"toonshade {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in _COMMANDS:
        command.add_command(subparsers)
    args = parser.parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`; Python would complain again as it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        _report("error", _explained(error))
        return 1
    return 0
