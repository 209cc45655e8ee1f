"""Just enough C++ syntax to take conditions apart. It relies on clang-format's spacing."""

import re
from dataclasses import dataclass

COMMENT_OR_LITERAL = re.compile(
    r"""^\#(?:.*\\\n)*.*|//.*|/\*(?s:.*?)\*/|R"(\w*)\((?s:.*?)\)\1"|"(?:\\.|[^"\\])*"|"""
    r"""(?<!\w)'(?:\\.|[^'\\])+'""",
    re.MULTILINE,
)
COMPARISON = r"\s[<>]=?\s"


def blanked(source: str) -> str:
    """Turns comments and directives into spaces and literals into quotes. Offsets are kept."""
    return COMMENT_OR_LITERAL.sub(
        lambda found: (" " if found[0][0] in "#/" else '"') * len(found[0]), source
    )


def closing(code: str, opening: int) -> int:
    """The offset of the bracket that closes the one at `opening`."""
    depth = 0
    for at in range(opening, len(code)):
        depth += (code[at] in "([{") - (code[at] in ")]}")
        if depth == 0:
            return at
    raise ValueError(f"this bracket does not close: {code[opening : opening + 80]}")


@dataclass(frozen=True)
class Span:
    """A piece of blanked code."""

    code: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.code[self.start : self.end]

    @property
    def outline(self) -> str:
        """The text with whatever lies within brackets hidden."""
        shown, depth = [], 0
        for letter in self.text:
            depth -= letter in ")]}"
            shown.append("_" if depth else letter)
            depth += letter in "([{"
        return "".join(shown)

    def has(self, operator: str) -> bool:
        return re.search(operator, self.outline) is not None

    def split(self, operator: str) -> list["Span"]:
        cuts = [self.start + at for cut in re.finditer(operator, self.outline) for at in cut.span()]
        edges = [self.start, *cuts, self.end]
        return [trimmed(self.code, *pair) for pair in zip(edges[::2], edges[1::2], strict=True)]

    def operands(self) -> tuple[str, list["Span"]]:
        """The outermost && or ||, and what it joins. Anything else has no operands."""
        if not self.has(r"\?"):
            for operator in ("||", "&&"):
                if len(parts := self.split(rf"\s{re.escape(operator)}\s")) > 1:
                    return operator, parts
        return "", []

    def inside(self, prefix: str = "") -> "Span | None":
        """What the parentheses hold, if this is `prefix(...)`."""
        if not re.fullmatch(rf"{prefix}\(_*\)", self.outline):
            return None
        return trimmed(self.code, self.start + self.text.index("(") + 1, self.end - 1)


def trimmed(code: str, start: int, end: int) -> Span:
    text = code[start:end]
    start += len(text) - len(text.lstrip())
    return Span(code, start, start + len(text.strip()))


def expression_at(code: str, start: int) -> Span:
    """Reaches to the next semicolon, or to the end of the enclosing brackets."""
    at = start
    while at < len(code) and code[at] not in ";)]}":
        at = closing(code, at) + 1 if code[at] in "([{" else at + 1
    return trimmed(code, start, at)


def statement_at(code: str, start: int) -> Span:
    """A block or a simple statement, with its last character and without attributes."""
    lead = re.compile(r"\s*(?:\[\[\w+\]\]\s*)?").match(code, start)
    start = lead.end() if lead else start
    if code.startswith("{", start):
        return Span(code, start, closing(code, start) + 1)
    return Span(code, start, expression_at(code, start).end + 1)


def rest_of_block(code: str, start: int) -> Span:
    """Reaches to the brace that closes the block around `start`."""
    at = start
    while at < len(code) and code[at] != "}":
        at = closing(code, at) + 1 if code[at] in "([{" else at + 1
    return trimmed(code, start, at)


def condition_before(code: str, question_mark: int) -> Span:
    """The first operand of a conditional operator."""
    at, depth = question_mark, 0
    while depth or code[at - 1] not in "([{;,?":
        at -= 1
        depth += (code[at] in ")]}") - (code[at] in "([{")
    return Span(code, at, question_mark).split(r"\s[-+|&]?=\s|(?<!:):\s|\breturn\s")[-1]


def bodies(code: str, heading: str) -> list[range]:
    """The functions or lambdas whose heading, up to its parameters, matches `heading`."""
    found = []
    for match in re.finditer(heading + r"\(", code):
        after = closing(code, match.end() - 1) + 1
        if brace := re.compile(r"[\w\s:<>-]*\{").match(code, after):
            found.append(range(brace.end(), closing(code, brace.end() - 1)))
    return found


def definition_around(code: str, offset: int) -> str:
    """The name of the outermost function or class that `offset` lies in."""
    headings = re.findall(r"^(?:(?:class|struct) (\w+)|\S[^\n(]*?(\w+)\()", code[:offset], re.M)
    return "".join(headings[-1]) if headings else ""
