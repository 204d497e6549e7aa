"""Write each case as a table of a lake, so that a test can hold a sweep of the very files to their entries."""

import json
import sys
import tempfile
from pathlib import Path

from tools.readers.cases import cases
from tools.readers.files import Files


def write(lake: Path) -> dict[str, str]:
    """Return each table's case, spelled as its entry begins."""
    names = {}
    with tempfile.TemporaryDirectory(dir=lake.parent) as scratch:
        files = Files(Path(scratch))
        for number, case in enumerate(cases()):
            samples = [sample.name for sample in case.samples]
            names[f"t{number}"] = "\t".join([case.format, case.place, samples[0], "".join(samples[1:])])
            for day, sample in enumerate(case.samples, 1):
                folder = lake / f"t{number}" / f"dt=2026-03-0{day}"
                folder.mkdir(parents=True)
                (folder / f"part.{case.format}").hardlink_to(files.of(sample, case.format, case.place).path)
    return names


if __name__ == "__main__":
    json.dump(write(Path(sys.argv[1])), sys.stdout)
