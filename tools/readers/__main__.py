"""Measure each reader on every case, and compare the results with those that are built into the program."""

import argparse
import difflib
import importlib
import os
import re
import sys
import tempfile
import time
from pathlib import Path

from tools.readers import athena, matrix, table
from tools.readers.cases import cases
from tools.readers.files import Files
from tools.readers.measure import Measurer

ENGINES = ["duckdb", "pyarrow", "spark", "trino"]


def measure(reader: str, only: re.Pattern[str], verbose: bool) -> table.Table:
    settled = {entry.key(): entry for entry in table.load(reader).entries if not only.search(table.line(entry))}
    # Only the engines that are asked for need be installed.
    module = importlib.import_module(f"tools.readers.read_{reader}")
    with tempfile.TemporaryDirectory(prefix="lakesweep-readers-") as folder, module.start() as engine:
        if settled and engine.version != table.load(reader).version:
            sys.exit(f"--only would mix the results of two versions of {reader}.")
        found = table.Table(engine.version, [])
        for entry in Measurer(engine, Files(Path(folder))).entries(cases(), settled):
            found.entries.append(entry)
            if verbose and entry.key() not in settled:
                print(table.line(entry), file=sys.stderr, flush=True)
        return found


def agrees(reader: str, found: table.Table) -> bool:
    kept = table.load(reader)
    names = f"{reader} {kept.version}, as built in", f"{reader} {found.version}, in this run"
    differences = list(difflib.unified_diff(kept.facts(), found.facts(), *names, lineterm="", n=0))
    print(*differences or [f"{reader} {found.version} agrees on {len(found.entries)} cases."], sep="\n", flush=True)
    return not differences


def main() -> None:
    parser = argparse.ArgumentParser(prog="task readers --", description=__doc__)
    parser.add_argument("readers", nargs="*", metavar="READER", help=f"any of {', '.join(ENGINES)} (default: all)")
    parser.add_argument("--update", action="store_true", help="keep this run's results")
    parser.add_argument("--verbose", action="store_true", help="print each result as it is measured")
    only = "measure only new cases, and those whose built-in line matches"
    parser.add_argument("--only", type=re.compile, default="", metavar="REGEX", help=only)
    args = parser.parse_args()
    if not set(args.readers) <= set(ENGINES):
        parser.error(f"the readers that can be run are {', '.join(ENGINES)}")
    os.environ["TZ"] = "UTC"
    time.tzset()

    all_agree = True
    for engine in args.readers or ENGINES:
        found = {engine: measure(engine, args.only, args.verbose)}
        if engine == "trino":
            found["athena"] = athena.departures(found[engine])
        for reader, results in found.items():
            if args.update:
                table.save(reader, results)
                print(f"Wrote {len(results.entries)} entries for {reader}.", flush=True)
            elif not agrees(reader, results):
                all_agree = False
    if args.update:
        matrix.PAGE.write_text(matrix.page(), encoding="utf-8")
    elif matrix.page() != matrix.PAGE.read_text(encoding="utf-8"):
        print("docs/readers.md does not show the built-in results.")
        all_agree = False
    if not all_agree:
        sys.exit("The results differ. If the new ones are right, run: task readers -- --update")


if __name__ == "__main__":
    main()
