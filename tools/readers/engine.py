"""What the measurement needs of an engine."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from tools.readers.cases import Case
from tools.readers.files import File
from tools.readers.values import Row

LONGEST_ERROR = 150


class RefusedError(Exception):
    """The engine raised an error. Any other exception is the harness's own, and ends the run."""

    def __init__(self, message: str) -> None:
        pathless = re.sub(r"(file:)?/\S+\.(parquet|orc)\b", "FILE", message)
        text = re.sub(r"[^ -~]+", "?", " ".join(pathless.split())).rstrip(".: ")
        super().__init__(text if len(text) <= LONGEST_ERROR else text[:LONGEST_ERROR].rsplit(" ", 1)[0] + " ...")


@dataclass(frozen=True)
class Setting:
    """Something to try where the defaults are not fine."""

    # As a user would write it.
    name: str
    # It is tried only where it could matter, to keep the run short.
    suits: Callable[[Case], bool]
    options: Mapping[str, str] = field(default_factory=dict)
    # With it, a moment rightly comes back as a count of nanoseconds.
    counts: bool = False


@dataclass(frozen=True)
class Engine:
    version: str
    formats: Sequence[str]
    settings: Sequence[Setting]
    # Reads all columns of some files as one table. An engine that needs a schema takes the first file's.
    read: Callable[[Sequence[File], Mapping[str, str]], list[Row]]
