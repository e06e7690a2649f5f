"""What the commands tell the user: errors, tables and progress."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table


class UserError(Exception):
    """An expected failure. Its text is one line that gives the cause and what to do."""


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Lay out a table that reads well in a terminal, and can be pasted into a page."""
    table = Table(box=box.MARKDOWN)
    for place, name in enumerate(header):
        table.add_column(name, justify="right" if place else "left")
    for row in rows:
        table.add_row(*map(str, row))
    text = io.StringIO()
    Console(file=text, width=1000, color_system=None, markup=False, emoji=False).print(table)
    return text.getvalue().strip()


def progress() -> Progress:
    """Return a progress bar that leaves nothing behind, and keeps out of piped output."""
    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal)


def check_output(output: Path, *others: Path | None) -> None:
    """Before the work begins, refuse an output that cannot be written or is another file."""
    for other in filter(None, others):
        both_exist = output.exists() and other.exists()
        if output.resolve() == other.resolve() or (both_exist and output.samefile(other)):
            raise UserError(f"writing {output} would overwrite {other}: choose another name")
    if output.is_dir() or not output.parent.is_dir():
        raise UserError(f"cannot write {output}: name a file in a folder that exists")
