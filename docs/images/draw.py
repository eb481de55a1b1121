"""Draws the guides' pictures by running the guides' own examples."""

import io
import os
import re
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
from PIL import Image

HERE = Path(__file__).resolve().parent
BLOCK_OR_PICTURE = re.compile(r"```python\n(.*?)```|\]\(images/(.*?)\)", re.DOTALL)


def save_open_figures(path: Path) -> None:
    """Side by side, with a palette that keeps the file small."""
    panels = []
    for figure in map(plt.figure, plt.get_fignums()):
        figure.set_size_inches(4.6, 3.3)
        figure.savefig(content := io.BytesIO(), dpi=100)
        panels.append(Image.open(content))
    plt.close("all")
    picture = Image.new("RGB", (len(panels) * panels[0].width, panels[0].height))
    for place, panel in enumerate(panels):
        picture.paste(panel, (place * panel.width, 0))
    picture.quantize(64, Image.Quantize.FASTOCTREE).save(path, optimize=True)


def draw(guide: Path) -> None:
    names: dict[str, object] = {}
    for code, picture in BLOCK_OR_PICTURE.findall(guide.read_text()):
        if picture:
            save_open_figures(HERE / picture)
        else:
            exec(code, names)


if __name__ == "__main__":
    plt.switch_backend("Agg")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("examples").symlink_to(HERE.parents[1] / "examples")
        for name in ("detecting.md", "predicting.md"):
            draw(HERE.parent / name)
