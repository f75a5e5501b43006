"""Writing a file whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

_OWN_FILES = ("metrics.csv", "summary.json", "sweep.csv")


def write_text(file: Path, pieces: Iterable[str], results: Path) -> None:
    """`results` is the folder that is being read; what the program wrote there is never replaced."""
    target = file.resolve()
    if target.is_relative_to(results) and (target.suffix == ".h5" or str(target.relative_to(results)) in _OWN_FILES):
        raise ValueError(f"{file} is part of the results: choose another place")
    if file.is_dir():
        raise ValueError(f"{file} is a folder: give a file's name")
    if file.exists() and not file.is_file():  # a pipe or a device, which a rename would replace
        with file.open("w", encoding="utf-8", newline="") as stream:
            stream.writelines(pieces)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8", newline="") as stream:
            stream.writelines(pieces)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
