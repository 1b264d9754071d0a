"""Draws the README's picture from a real run of the demo: `python -m tools.demo_picture`."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

PICTURE = Path(__file__).parents[1] / "docs" / "demo.svg"
COLUMNS = 100
SCENES = ("Ordinary chat", "An insult in disguise", "A pile-on", "A new insult")
_WEB_FONT = re.compile(r"@font-face \{.*?\}\s*", re.DOTALL)


def main() -> None:
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm-256color", "COLUMNS": str(COLUMNS), "PYTHONUTF8": "1"}
    command = [Path(sys.executable).with_name("upstander"), "demo"]
    output = subprocess.check_output(command, env=os.environ | terminal, encoding="utf-8")
    scenes = [scene for scene in Text.from_ansi(output).split("\n\n") if scene.plain.startswith(SCENES)]
    assert len(scenes) == len(SCENES), "A scene has been renamed."
    screen = Console(record=True, width=COLUMNS, file=io.StringIO())
    screen.print(Text("\n\n").join(scenes))
    picture = screen.export_svg(title="upstander demo: four of its scenes", unique_id="demo")
    fonts = "ui-monospace, Menlo, Consolas, DejaVu Sans Mono"
    PICTURE.write_text(_WEB_FONT.sub("", picture).replace("Fira Code", fonts), "utf-8")


if __name__ == "__main__":
    main()
