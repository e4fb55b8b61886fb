"""Rerun the product's figures: python -m benchmarks DATA [SUBJECT ...]

It keeps what this commit has measured already, so after an interruption it goes on.
"""

import argparse
import subprocess
import sys

from benchmarks import accuracy, labelling, pages, peers, privacy, report, speed, themes

SUBJECTS = {
    subject.__name__.removeprefix("benchmarks."): subject.FIGURES
    for subject in (accuracy, privacy, themes, report, labelling, peers, speed)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="The folder that holds the data sets.")
    parser.add_argument("subjects", nargs="*", help=f"Default: {', '.join(SUBJECTS)}.")
    given = parser.parse_args()
    if unknown := set(given.subjects) - set(SUBJECTS):
        parser.error(f"no such subject: {', '.join(sorted(unknown))}")
    failed = []
    for subject in given.subjects or SUBJECTS:
        for script in (f"benchmarks.{subject}.{name}" for name in SUBJECTS[subject]):
            print(script, flush=True)
            if subprocess.call([sys.executable, "-m", script, given.data, "--outdated"]):
                failed.append(script)
    pages.fill()
    if failed:
        sys.exit(f"These failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
