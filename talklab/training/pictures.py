"""Matrices drawn for the logs."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray


def draw(panels: Mapping[str, NDArray[np.float32]]) -> Figure:
    """Square matrices side by side, four to a row, or wide ones above each other."""
    square = all(len(matrix) == matrix.shape[1] for matrix in panels.values())
    columns = min(len(panels), 4) if square else 1
    rows = -(-len(panels) // columns)
    figure = Figure((10, rows * (2.6 if square else 1.3)), layout="constrained")
    for number, (title, matrix) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(rows, columns, number, xlabel="frame" if number > len(panels) - columns else "")
        top = float(np.quantile(matrix, 0.99)) if square else 1
        axes.imshow(matrix, "Blues", vmin=0, vmax=top, aspect="auto", interpolation="nearest")
        axes.set_title(title, fontsize=10)
        axes.set_yticks([])
    return figure
