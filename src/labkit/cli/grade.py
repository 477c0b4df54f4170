"""Grade a lab's submissions, and write the grades, the feedback and a sheet to mark.

Run it again for late work: earlier results and your marks are kept. Students' code runs
confined, which needs Linux.
"""

import argparse
from pathlib import Path

from labkit.cli._course import add_limits, add_roster, show_summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lab", metavar="LAB", help="a lab's number (1-1), its id, or a notebook's path")
    add("submissions", type=Path, metavar="SUBMISSIONS", help="a folder, a zip or one notebook")
    add("--out", type=Path, required=True, metavar="DIR", help="your course folder")
    add_roster(parser, "default: the course's last roster, if any")
    add("--assigned", type=Path, metavar="DIR", help="the folder you gave to assign, if not --out")
    add("--latest", action="store_true", help="apply the latest tests to unchanged questions")
    add("--rerun", action="store_true", help="run unchanged work again, or go back to one notebook")
    add("--unconfined", action="store_true", help="run students' code with all your rights")
    add_limits(parser)


def run(args: argparse.Namespace) -> int:
    from labkit.course.grading import grade

    summary = grade(
        args.lab,
        args.submissions,
        args.out,
        roster=args.roster,
        encoding=args.encoding,
        assigned=args.assigned,
        latest=args.latest,
        rerun=args.rerun,
        unconfined=args.unconfined,
        timeout=args.timeout,
        memory=args.memory,
        jobs=args.jobs,
        progress=True,
    )
    show_summary(summary)
    return 0
