"""Making a figure and saving it beside its table."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import rc_context, rcParams
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from scnormbench.plotting.style import SETTINGS, plain
from scnormbench.tables import write_table

NEARLY_WHITE = 248


@contextmanager
def canvas(png: Path, title: str, table: pd.DataFrame) -> Iterator[Figure]:
    """A figure to draw on, then written as `png` with a PDF and a TSV of the same name."""
    write_table(table, png.with_suffix(".tsv"))
    with rc_context(SETTINGS):
        figure = Figure(layout="constrained")
        # With one renderer for the layout and the picture, each text is measured once.
        drawn = FigureCanvasAgg(figure)
        figure.suptitle(plain(title), weight="bold")
        yield figure
        # Laid out once here: saving would draw the figure a second time for each file.
        figure.set_dpi(rcParams["savefig.dpi"])
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        drawn.draw()
        picture = with_palette(Image.fromarray(np.asarray(drawn.buffer_rgba())))
        picture.save(png, dpi=(figure.dpi, figure.dpi))
        figure.savefig(png.with_suffix(".pdf"), metadata={"CreationDate": None})


def with_palette(picture: Image.Image) -> Image.Image:
    """In 256 colours, a PNG is quicker to write and a third of the size."""
    reduced = picture.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    # The background is averaged with the faint edges of lines, and must stay white.
    colours = np.reshape(reduced.getpalette() or [], (-1, 3))
    colours[colours.min(axis=1) >= NEARLY_WHITE] = 255
    reduced.putpalette(colours.ravel().tolist())
    return reduced
