"""The rows that scoring produces for one method on one data set."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from scnormbench.errors import InputError
from scnormbench.experiment.metric import COVERAGE
from scnormbench.experiment.suite import Suite
from scnormbench.experiment.tally import POOLED, Tally

KEY_COLUMNS = ["suite", "dataset", "data", "condition", "method", "test"]
COLUMNS = {
    "scores": [*KEY_COLUMNS, "metric", "stratum", "value", "low", "high", "status"],
    "replicates": [*KEY_COLUMNS, "metric", "replicate", "value"],
    "reasons": [*KEY_COLUMNS, "status", "message"],
}


class Scorecard:
    """`key` gives a value for each of `KEY_COLUMNS`."""

    def __init__(self) -> None:
        self._rows: dict[str, list[dict[str, Any]]] = {name: [] for name in COLUMNS}
        self._details: dict[str, list[pd.DataFrame]] = defaultdict(list)

    def record(self, key: Mapping[str, str], suite: Suite, tally: Tally) -> None:
        bounds = {metric.name: metric.bounds for metric in (*suite.metrics, COVERAGE)}
        for estimate in tally.estimates():
            if estimate.metric not in bounds:
                raise InputError(f"the suite {key['suite']} declares no metric {estimate.metric!r}")
            least, most = bounds[estimate.metric]
            # In this order, min and max keep a NaN.
            value, low, high = (
                float(min(max(each, least), most))
                for each in (estimate.value, estimate.low, estimate.high)
            )
            status = "ok" if np.isfinite(value) else "not_applicable"
            named = {**key, "metric": estimate.metric}
            self._rows["scores"].append(
                named
                | {"stratum": estimate.stratum, "status": status}
                | {"value": value, "low": low, "high": high}
            )
            if estimate.stratum != POOLED:
                continue
            if status != "ok":
                message = f"{estimate.metric} is undefined for this output"
                self._rows["reasons"].append({**key, "status": status, "message": message})
            self._rows["replicates"] += [
                named | {"replicate": number, "value": replicate}
                for number, replicate in enumerate(estimate.replicates, start=1)
            ]
        for name, table in tally.tables().items():
            labels = {column: key[column] for column in KEY_COLUMNS}
            self._details[name].append(
                pd.concat([pd.DataFrame(labels, table.index), table], axis=1)
            )

    def record_unscored(
        self, key: Mapping[str, str], suite: Suite, status: str, message: str
    ) -> None:
        """Rows without values, for a method that failed or does not apply."""
        self._rows["scores"] += [
            {**key, "metric": metric.name, "stratum": POOLED, "status": status}
            for metric in suite.metrics
        ]
        self._rows["reasons"].append({**key, "status": status, "message": message})

    def tables(self) -> dict[str, pd.DataFrame]:
        """Those of `COLUMNS`, and each suite's own."""
        main = {
            name: pd.DataFrame(rows, columns=COLUMNS[name]) for name, rows in self._rows.items()
        }
        return main | {name: pd.concat(parts) for name, parts in self._details.items()}
