"""Parses the command line and turns refusals into one line on stderr."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import lmde_core


def _between(least: int, most: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be between {least} and {most}")
        return int(text)

    return number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lmde", description="Learn when listeners give backchannels, and from which cues."
    )
    parser.add_argument("--version", action="version", version=lmde_core.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(module=module, function=name)
        return subparser

    up = command("up", "server", "start the dashboard and its workers")
    up.add_argument("--demo", action="store_true", help="load the simulated demo, once")
    up.add_argument(
        "--host", default="127.0.0.1", help="the address to listen on; default: 127.0.0.1"
    )
    worker = command("worker", "server", "start workers only")
    account = command("account", "accounts", "print a one-time sign-in link, creating the account")
    account.add_argument("name")
    instead = account.add_mutually_exclusive_group()
    instead.add_argument("--disable", action="store_true", help="instead, end all its access")
    instead.add_argument("--enable", action="store_true", help="instead, let it sign in again")
    instead.add_argument("--staff", action="store_true", help="instead, let it run the server")
    for each in (up, account):
        each.add_argument("--port", type=_between(1, 65535), default=8000, help="default: 8000")

    backup = command("backup", "maintenance", "write the whole installation to one file")
    restore = command("restore", "maintenance", "read a backup into an empty installation")
    for each in (backup, restore):
        each.add_argument("file", type=Path)
    check = command("check", "maintenance", "find missing, corrupt and orphaned files")
    check.add_argument("--clean", action="store_true", help="delete orphans over an hour old")

    inspect = command("inspect", "inspection", "show the tiers of an annotation file")
    inspect.add_argument("file", type=Path)
    inspect.add_argument("--json", action="store_true", help="print every annotation as JSON")

    run = command("run", "experiment", "train and score on a corpus")
    run.add_argument(
        "--recipe",
        default="default",
        metavar="NAME",
        help="default, paper, paper-durations or toolbox",
    )
    run.add_argument("--spec", type=Path, metavar="FILE", help="JSON settings on top of the recipe")
    run.add_argument("--test", type=Path, metavar="CORPUS", help="test on this other corpus")
    predict = command("predict", "prediction", "apply a trained model to a corpus")
    predict.add_argument("model", type=Path, help="a model.lmde file")
    predict.add_argument("--live", action="store_true", help="use past input only")
    predict.add_argument(
        "--expressiveness",
        type=float,
        default=1.0,
        metavar="X",
        help="divides the threshold, so above 1 predicts more",
    )
    analyse = command("analyse", "analysis", "estimate which cues bring backchannels, and when")
    analyse.add_argument("--frames", action="store_true", help="also write frames.csv (large)")
    coders = analyse.add_argument_group("coder agreement")
    coders.add_argument(
        "--agreement", nargs=2, metavar="TIER", help="instead, compare two coders' tiers"
    )
    coders.add_argument(
        "--tolerance", type=float, metavar="S", help="between matched onsets; default: 0.5"
    )
    coders.add_argument(
        "--point-width", type=float, metavar="S", help="of a point, for kappa; default: 0.5"
    )
    coders.add_argument("--label", action="append", help="count only this label; may be repeated")
    for each in (run, predict, analyse):
        each.add_argument("corpus", type=Path, help="a folder or ZIP file")
        each.add_argument("--out", type=Path, required=True, metavar="DIR", help="output folder")
        each.add_argument("--skip-bad-files", action="store_true", help="go on without them")
    for each in (up, worker, run, analyse):
        count = _between(0 if each is up else 1, 256)
        each.add_argument("--workers", type=count, metavar="N", help="default: cores")
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # labels may not fit the terminal
    os.environ["PYTHONSAFEPATH"] = "1"  # no process of ours imports from the current folder
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) == signal.SIG_DFL:  # nohup has SIGHUP ignored
            signal.signal(stop, lambda number, _: sys.exit(128 + number))  # tidies up on the way
    try:
        _run(arguments)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _run(arguments: argparse.Namespace) -> None:
    from lmde_core.errors import InputError

    try:
        getattr(import_module(f"lmde_cli.{arguments.module}"), arguments.function)(arguments)
    except InputError as error:
        sys.exit(f"lmde: {error}")
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"lmde: {where}{error.strerror or error}")
    except MemoryError:
        sys.exit("lmde: out of memory; close other programs, or use fewer workers or sessions")
