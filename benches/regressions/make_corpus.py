#!/usr/bin/env python3
"""Makes the faults that the ranker is fitted and measured on. A project that is done is not made again."""

import argparse
import tempfile
from pathlib import Path

from corpus.making import make
from corpus.projects import PROJECTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [project.library.name for project in PROJECTS]
    parser.add_argument("--projects", nargs="+", choices=names, default=names, metavar="NAME", help="default: all")
    work = Path(tempfile.gettempdir()) / "regressions"
    parser.add_argument("--work", type=Path, default=work, help="where all is cached (default: %(default)s)")
    arguments = parser.parse_args()
    for project in PROJECTS:
        if project.library.name in arguments.projects:
            make(project, arguments.work.resolve())


if __name__ == "__main__":
    main()
