"""The files and commands of the pages in docs/guides."""

import re
import shlex
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "docs" / "guides"


def follow(name, folder):
    """Save the page's files in `folder`, and return its commands as lists of words."""
    text = (FOLDER / f"{name}.md").read_text()
    for file, content in re.findall(r"```\w+ title=(\S+)\n(.*?)```", text, re.DOTALL):
        (folder / file).write_text(content)
    blocks = re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
    return [shlex.split(line) for block in blocks for line in block.splitlines()]
