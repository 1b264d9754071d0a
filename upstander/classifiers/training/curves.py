"""Learning curves, as a table and as a chart."""

import csv
from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

type Curve = list[dict[str, float]]

CHART = "curves.png"
_PANELS = {"Loss": {"loss": "training", "dev_loss": "held out"}, "ROC AUC": {"dev_auc": "held out"}}


def write_curves(curves: Mapping[str, Curve], folder: Path) -> None:
    points = [{"scorer": name, **point} for name, curve in curves.items() for point in curve]
    with (folder / "curves.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(column for point in points for column in point)))
        writer.writeheader()
        writer.writerows(points)

    figure = Figure(figsize=(9, 3 * len(curves)), layout="constrained")
    rows = figure.subplots(len(curves), len(_PANELS), squeeze=False)
    for (name, curve), row in zip(curves.items(), rows, strict=True):
        for (title, lines), axes in zip(_PANELS.items(), row, strict=True):
            axes.set(title=f"{name}: {title}", xlabel="Share of the training", xlim=(0, 1.02))
            for column, label in lines.items():
                if known := [(point["done"], point[column]) for point in curve if column in point]:
                    axes.plot(*zip(*known, strict=True), marker="o", label=label)
                    axes.legend()
    figure.savefig(folder / CHART)
