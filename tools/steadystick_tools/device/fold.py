"""Turn one file of the library into what MicroPython can run.

MicroPython folds only a file's own `const(...)`, and has no `typing`. So each module-level
UPPER_CASE integer is written out where it is used, and what only mypy needs is blanked.
The text is edited in place, since that keeps line numbers, and viper rejects `ast.unparse`'s.
"""

import ast
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

FOR_MYPY = ("typing", "collections.abc", "support.types")
STAND_INS = "support.viper"
REAL_NAMES = {
    "micropython": "import micropython",
    "array": "from array import array",
    "address": "from uctypes import addressof as address",
}
VIPER = "micropython.viper"
_WRITTEN_OUT = {  # each with its count of arguments
    "abs": (1, "({0} if {0} > 0 else 0 - {0})"),
    "min": (2, "({0} if {0} < {1} else {1})"),
    "max": (2, "({0} if {0} > {1} else {1})"),
}
_UNSEEN_BY_MYPY = "not TYPE_CHECKING"
ARITHMETIC = (ast.Constant, ast.Name, ast.BinOp, ast.UnaryOp, ast.Tuple)


class BuildError(Exception):
    pass


class Source:
    """One file. `name` is dotted, and counts from the package, as in stages.frame."""

    def __init__(self, name: str, path: Path, library: dict[str, "Source"]) -> None:
        self.name, self.library = name, library
        self.text = path.read_text("utf-8").encode()  # positions count bytes
        self.tree = ast.parse(self.text, path)
        self._line_starts = [0, 0, *(end.end() for end in re.finditer(b"\n", self.text))]

    def error(self, node: ast.stmt | ast.expr, problem: str) -> BuildError:
        return BuildError(f"{self.name.replace('.', '/')}.py, line {node.lineno}: {problem}")

    def origin(self, node: ast.ImportFrom) -> str:
        package = self.name.split(".")[: -node.level] if node.level else []
        return ".".join(filter(None, [*package, node.module]))

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The integers that it names or imports."""
        known: dict[str, int] = {}
        for node in self.tree.body:
            if isinstance(node, ast.ImportFrom):
                known |= self.imported_numbers(node)
            known |= _assigned_numbers(node, known)
        return known

    def imported_numbers(self, node: ast.ImportFrom) -> dict[str, int]:
        wanted = [alias for alias in node.names if alias.name.isupper()]
        origin = self.library.get(self.origin(node)) if node.level and wanted else None
        theirs = origin.numbers if origin else {}
        return {a.asname or a.name: theirs[a.name] for a in wanted if a.name in theirs}

    def running(self, *, in_viper: bool = True) -> list[ast.AST]:
        """The nodes that a board runs, in order."""
        return list(_running(self.tree, in_viper))

    def folded(self, new_imports: dict[ast.ImportFrom, str]) -> str:
        """Its text for a board."""
        numbers = dict(self.numbers)
        for node in new_imports:
            numbers |= self.imported_numbers(node)
        edits: dict[ast.stmt | ast.expr, str] = {node: text for node, text in new_imports.items()}
        for line in self.tree.body:
            if _assigned_numbers(line, numbers):
                edits[line] = ""
        for part in ast.walk(self.tree):
            if isinstance(part, ast.stmt) and _is_for_mypy(part):
                edits[part] = ""
            elif isinstance(part, ast.If) and ast.unparse(part.test) == _UNSEEN_BY_MYPY:
                edits[part.test] = "True"
            elif isinstance(part, ast.JoinedStr):
                edits[part] = _folded_fields(self.text[slice(*self._span(part))].decode(), numbers)
            elif isinstance(part, ast.Name) and part.id in numbers and type(part.ctx) is ast.Load:
                edits[part] = f"({numbers[part.id]})"
            elif isinstance(part, ast.FunctionDef) and VIPER in map(
                ast.unparse, part.decorator_list
            ):
                edits |= {call: self._written_out(call, numbers) for call in _builtin_calls(part)}
        return self._edited(edits)

    def _written_out(self, call: ast.Call, numbers: dict[str, int]) -> str:
        """Viper would call `abs`, `min` and `max` on objects, so each becomes a comparison."""
        name = ast.unparse(call.func)
        count, form = _WRITTEN_OUT[name]
        if len(call.args) != count or not all(
            isinstance(a, ast.Name | ast.Constant) for a in call.args
        ):
            raise self.error(call, f"in viper, {name}() takes {count} of plain names or numbers")
        return form.format(*(numbers.get(text, text) for text in map(ast.unparse, call.args)))

    def _span(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        end = self._line_starts[node.end_lineno or 0] + (node.end_col_offset or 0)
        return self._line_starts[node.lineno] + node.col_offset, end

    def _edited(self, edits: dict[ast.stmt | ast.expr, str]) -> str:
        # Before Python 3.12, the places of an f-string's parts are wrong.
        strings = [node for node in edits if isinstance(node, ast.JoinedStr)]
        parts = {part for node in strings for part in ast.walk(node) if part is not node}
        text, done = "", 0
        for node in sorted((node for node in edits if node not in parts), key=self._span):
            start, end = self._span(node)
            if start >= done:  # else it is part of what has just been replaced
                new = edits[node] or ("pass" if node.col_offset else "")
                blank_lines = "\n" * (self.text.count(b"\n", start, end) - new.count("\n"))
                text, done = text + self.text[done:start].decode() + new + blank_lines, end
        return text + self.text[done:].decode()


def _builtin_calls(function: ast.FunctionDef) -> list[ast.Call]:
    calls = (node for node in ast.walk(function) if isinstance(node, ast.Call))
    return [call for call in calls if ast.unparse(call.func) in _WRITTEN_OUT]


def _assigned_numbers(node: ast.stmt, known: dict[str, int]) -> dict[str, int]:
    """The names and values in `A = 1`, `A = B = 1` or `A, B = 1, 2`. Any other line has none."""
    if not isinstance(node, ast.Assign):
        return {}
    parts = [part for part in ast.walk(node) if isinstance(part, ast.expr)]
    inputs = {part.id for part in ast.walk(node.value) if isinstance(part, ast.Name)}
    if not (all(isinstance(part, ARITHMETIC) for part in parts) and inputs <= known.keys()):
        return {}
    named: dict[str, int] = {}
    exec(ast.unparse(node), dict(known), named)
    return named if all(name.isupper() and type(n) is int for name, n in named.items()) else {}


def _folded_fields(f_string: str, numbers: dict[str, int]) -> str:
    def field(found: re.Match[str]) -> str:
        if found[1] in numbers:
            return str(numbers[found[1]])
        return re.sub(r"(?<!\.)\b\w+", lambda name: str(numbers.get(name[0], name[0])), found[0])

    return re.sub(r"\{([^{}]*)\}", field, f_string)


def _is_for_mypy(node: ast.AST) -> bool:
    if isinstance(node, ast.AnnAssign):
        return node.value is None or ast.unparse(node.annotation) == "TypeAlias"
    if isinstance(node, ast.If):
        return ast.unparse(node.test) == "TYPE_CHECKING" and not node.orelse
    return isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "TYPE_CHECKING"


def _running(node: ast.AST, in_viper: bool) -> Iterator[ast.AST]:
    decorators = {ast.unparse(line): line for line in getattr(node, "decorator_list", ())}
    if _is_for_mypy(node) or (VIPER in decorators and not in_viper):
        return
    yield node
    unread = [getattr(node, "annotation", None), getattr(node, "returns", None)]
    unread += [decorators.get(VIPER), decorators.get("micropython.native")]
    if isinstance(node, ast.If) and ast.unparse(node.test) == _UNSEEN_BY_MYPY:
        unread.append(node.test)
    for child in ast.iter_child_nodes(node):
        if child not in unread:
            yield from _running(child, in_viper)
