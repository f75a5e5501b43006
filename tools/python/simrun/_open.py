"""simrun.open."""

import os
from pathlib import Path
from typing import Any

from simrun._run import Run
from simrun._sweep import Sweep
from simrun._sweep_store import sweep_files


def open_folder(path: str | os.PathLike[str]) -> Any:
    """Opens the folder of a run or a sweep: finished, running or killed. Data is read when it is asked for.

    Gives a `Run` or a `Sweep`. The caller knows which, so the type is left open and spares it a cast.
    """
    folder = Path(path).expanduser().resolve()  # `latest` is a link, which the next run moves
    if (folder / "run.h5").is_file():
        return Run(folder)
    if sweep_files(folder):
        return Sweep(folder)
    if not folder.exists():
        raise FileNotFoundError(f"{path} does not exist")
    if not folder.is_dir():
        raise NotADirectoryError(f"{path} is a file: open the folder of a run or a sweep")
    hint = f"; the newest run below it is {Path(path) / 'latest'}" if (folder / "latest").exists() else ""
    raise FileNotFoundError(f"{path} holds neither a run nor a sweep{hint}")
