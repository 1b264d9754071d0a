"""Writes measurements into docs/results.md, a section for each benchmark."""

import io
import re
import sys
from contextlib import redirect_stdout
from datetime import UTC, datetime
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/results.md"


def table(header, rows):
    """Lays rows out as a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def record(title, method, *parts):
    """Prints a section, and puts it in the place of the page's section of that title, or at its end."""
    module = sys.modules["__main__"].__spec__.name.removesuffix(".__main__")
    heading = f"## {title}\n\n{method} `python -m {module}`, {datetime.now(UTC):%Y-%m-%d}."
    section = "\n\n".join([heading, *parts]) + "\n"
    print(section, flush=True)
    sections = re.split(r"\n(?=## )", PAGE.read_text("utf-8"))
    titles = [one.partition("\n")[0] for one in sections]
    at = titles.index(f"## {title}") if f"## {title}" in titles else len(sections)
    sections[at : at + 1] = [section]
    PAGE.write_text("\n".join(sections), "utf-8")


def record_output(title, method, measure):
    """Runs a benchmark that prints Markdown, and records what it printed."""
    with redirect_stdout(io.StringIO()) as output:
        measure()
    record(title, method, output.getvalue().strip())
