"""A sweep folder as it is stored: sweep.h5, and until that is complete the files in parts/."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import h5py
import numpy as np
import pandas as pd

from simrun._hdf5 import open_file, read_array, read_attributes, read_group, read_text
from simrun._ragged import owners
from simrun._tables import add_columns

_Content = TypeVar("_Content")

_STATUSES_BY_RANK = ("missing", "failed", "finished")


def sweep_files(folder: Path) -> list[Path]:
    parts = sorted(file for file in folder.glob("parts/*.h5") if not file.name.startswith("."))
    return [*folder.glob("sweep.h5"), *parts]  # the parts are listed first: they go only once sweep.h5 is there


def _series(file: h5py.File) -> pd.DataFrame:
    offsets = read_array(file["series/offsets"]).astype(np.int64)
    rows = owners(offsets)
    levels = [read_array(file["runs/run"])[rows], np.arange(len(rows)) - offsets[rows]]
    return pd.DataFrame(read_group(file, "series/metrics"), pd.MultiIndex.from_arrays(levels, names=["run", "step"]))


class SweepStore:
    def __init__(self, path: Path) -> None:
        self.path = path
        head = self._read_each(self._head)[0]
        self.config_text, self.attributes, self.keys, self.zipped, self.metric_names = head

    @staticmethod
    def _head(file: h5py.File) -> tuple[str, dict[str, Any], list[str], list[str], list[str]]:
        keys = read_group(file, "keys")
        names, zipped = keys["name"].tolist(), keys["name"][keys["zipped"] != 0].tolist()
        metrics = read_array(file["metric_names"]).tolist()
        return read_text(file["config"]), read_attributes(file), names, zipped, metrics

    def _read_each(self, read: Callable[[h5py.File], _Content]) -> list[_Content]:
        """Starts again if a sweep that goes on deletes a part meanwhile."""
        while files := sweep_files(self.path):
            try:
                contents = []
                for path in files:
                    with open_file(path) as file:
                        contents.append(read(file))
            except FileNotFoundError:
                if sweep_files(self.path) == files:
                    raise
            else:
                return contents
        raise FileNotFoundError(f"{self.path} holds no sweep")

    def _rows(self, file: h5py.File) -> pd.DataFrame:
        runs, parameters, metrics = (read_group(file, group) for group in ("runs", "parameters", "metrics"))
        table: dict[str, Any] = {"run": runs["run"]} | {key: parameters[key] for key in self.keys}
        table |= {name: runs[name] for name in ("replicate", "seed", "status", "steps", "state_hash", "error")}
        add_columns(table, {name: metrics[name] for name in self.metric_names}, "model_")
        return pd.DataFrame(table).set_index("run")

    @staticmethod
    def _best_rows(tables: list[pd.DataFrame]) -> pd.DataFrame:
        """Of a run that stands in several files, the row that got farthest; with the number of its file."""
        rows = pd.concat(tables, keys=range(len(tables)), names=["file"])
        rank = pd.Index(_STATUSES_BY_RANK).get_indexer(pd.Index(rows["status"]))
        rows = rows.iloc[np.lexsort((-rank, rows.index.get_level_values("run")))]
        return rows[~rows.index.get_level_values("run").duplicated()]

    def table(self) -> pd.DataFrame:
        rows = self._best_rows(self._read_each(self._rows)).droplevel("file")
        return rows[[*rows.columns.drop("error"), "error"]].infer_objects()  # an empty part has no types to show

    def series(self) -> pd.DataFrame:
        contents = self._read_each(lambda file: (self._rows(file), _series(file)))
        best = self._best_rows([rows for rows, _ in contents]).index
        steps = pd.concat([series for _, series in contents], keys=range(len(contents)), names=["file"])
        return steps[steps.droplevel("step").index.isin(best)].droplevel("file").sort_index()[self.metric_names]
