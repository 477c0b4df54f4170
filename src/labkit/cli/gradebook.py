"""Merge your marks into the grades and the feedback, and write files to upload.

This runs no notebooks. Given several course folders, it merges them into one gradebook.
"""

import argparse
from pathlib import Path

from labkit.cli._course import add_roster, show_summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="DIR", help="a folder that labkit grade wrote")
    add(
        "--for",
        dest="platform",
        choices=["canvas", "moodle"],
        help="also write DIR/gradebook-PLATFORM.csv, with the marks that are final",
    )
    add("--lab", metavar="LAB", help="upload this lab alone (default: all that are graded)")
    add(
        "--assignment",
        metavar="TITLE",
        help="the lab's assignment in Canvas, which is remembered, or 'new' if it has none yet",
    )
    add_roster(parser, "a fresh export from the platform")
    add("--out", type=Path, metavar="FILE", help="a new CSV file for the merged gradebook")


def run(args: argparse.Namespace) -> int:
    from labkit.course.grading import gradebook

    summary = gradebook(
        args.folders,
        platform=args.platform,
        lab=args.lab,
        assignment=args.assignment,
        roster=args.roster,
        encoding=args.encoding,
        out=args.out,
    )
    show_summary(summary)
    return 0
