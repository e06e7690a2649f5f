"""Which of the library's files import which, and refusing any that do so in a circle."""

import ast
from graphlib import CycleError, TopologicalSorter

from .fold import BuildError, Source


def imports_among(sources: dict[str, Source], homes: dict[str, str]) -> dict[str, set[str]]:
    """Return the other homes that each home imports as it loads. A home is a bundle, or a file."""
    graph: dict[str, set[str]] = {home: set() for home in homes.values()}
    for name, source in sources.items():
        for node in source.running():
            if isinstance(node, ast.ImportFrom) and node.level and not node.col_offset:
                origin = source.origin(node)
                for alias in node.names:
                    module = f"{origin}.{alias.name}".lstrip(".")
                    if alias.name not in source.imported_numbers(node):  # which are folded
                        graph[homes[name]].add(homes.get(module) or homes.get(origin, origin))
    return {home: others - {home} for home, others in graph.items()}


def refuse_circles(graph: dict[str, set[str]]) -> None:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        circle = " imports ".join(reversed(error.args[1]))
        raise BuildError(f"imports go in a circle: {circle}") from None
