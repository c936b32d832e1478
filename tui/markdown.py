"""Markdown as lines of styled text. Textual's own widget makes four widgets of each list item, and lays them all out
again for every token."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import dropwhile
from typing import Any, ClassVar

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from pygments.token import Token as Code
from rich import box, markdown
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment
from rich.style import Style
from rich.syntax import ANSISyntaxTheme, Syntax
from rich.table import Table
from rich.text import Text
from rich.theme import Theme
from textual.color import Color
from textual.strip import Strip

from core.base.text import printable

_NARROWEST_COLUMN = 9
_MATHS = re.compile(
    r"\$\$[^$]{1,2000}\$\$|\$(?!\s|[\d,.]+[kKM]?\*\*)[^$\n]{1,300}(?<![\s*])\$(?!\d)|\\\(.{1,500}?\\\)|\\\[.{1,2000}?\\\]|(?<=[\w)])\*{1,2}(?=\d|\(|[a-zA-Z]\b)",
    re.DOTALL,
)
_LARGEST_BLOCK = 10_000  # characters; a larger table or list takes seconds to set


@cache
def parser() -> MarkdownIt:
    """`List<int>` would vanish as a tag, and a list of sources as link references."""
    made = MarkdownIt("gfm-like", {"html": False}).disable("reference")
    made.inline.ruler.before("escape", "maths", _maths)
    return made


def _maths(state: StateInline, silent: bool) -> bool:
    """Stays as written: Markdown would take its stars for emphasis, and its backslashes for escapes."""
    if match := _MATHS.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else match[0]
        state.pos = match.end()
    return bool(match)


def code_blocks(text: str) -> list[str]:
    return [token.content for token in parser().parse(text) if token.type in ("fence", "code_block")]


class _Heading(markdown.Heading):
    LEVEL_ALIGN: ClassVar[dict[str, Any]] = {}


class _Code(markdown.CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        colours = {kind: console.get_style(name) for kind, name in _CODE_STYLES.items()}
        ground = console.get_style("ground")
        theme, code = ANSISyntaxTheme(colours), str(self.text).rstrip()
        lines = Syntax(code, self.lexer_name, theme=theme).highlight(code.expandtabs(4)).split(allow_blank=True)
        width, muted = max(options.max_width - 3, 8), console.get_style("muted")
        shown = [Text(f"{self.lexer_name[:20]} ".rjust(options.max_width), muted)] if self.lexer_name != "text" else []
        for line in lines[: code.count("\n") + 1]:
            parts = line.wrap(console, width, overflow="fold") if cell_len(line.plain) > width else [line]
            shown += [Text.assemble(("↪" if n else " ", muted), part) for n, part in enumerate(parts)]
        for rendered in console.render_lines(Text("\n").join(shown), options, style=ground, new_lines=True):
            yield from rendered


class _Table(markdown.TableElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """No cell is ever cut: it wraps, and a table too wide for that is shown a row at a time."""
        names = [cell.content for cell in self.header.row.cells] if self.header and self.header.row else []
        rows = [[cell.content for cell in row.cells] for row in (self.body.rows if self.body else [])]
        if len(names) * _NARROWEST_COLUMN > options.max_width and rows:
            for number, row in enumerate(rows):
                yield from ([Text()] if number else [])
                yield from (Text.assemble((f"{name}: ", "muted"), cell) for name, cell in zip(names, row, strict=False))
            return
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, border_style="muted", header_style="bold")
        for name in names:
            table.add_column(name, overflow="fold")
        for row in rows:
            table.add_row(*row)
        yield table


class _Rule(markdown.MarkdownElement):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text("─" * options.max_width, "muted")


class _Block(markdown.Markdown):
    elements: ClassVar[dict[str, type[markdown.MarkdownElement]]] = markdown.Markdown.elements | {
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
        "table_open": _Table,
        "hr": _Rule,
    }

    def __init__(self, tokens: Sequence[Token]) -> None:  # its own would make a parser each time
        self.parsed, self.style, self.justify, self.hyperlinks = list(tokens), "none", None, True
        self.code_theme = self.inline_code_theme = ""
        self.inline_code_lexer = None


_CODE_STYLES = {
    Code.Comment: "muted",
    Code.Keyword: "secondary",
    Code.Name.Builtin: "primary",
    Code.Name.Class: "primary",
    Code.Name.Function: "primary",
    Code.Name.Tag: "primary",
    Code.Literal.String: "success",
    Code.Literal.Number: "accent",
    Code.Generic.Inserted: "success",
    Code.Generic.Deleted: "error",
}


def console_for(variables: Mapping[str, str]) -> Console:
    """In the colours of the app's theme."""
    colours = {
        name: Color.parse(variables[name]).rich_color for name in ("primary", "secondary", "success", "accent", "error")
    }
    styles = {name: Style(color=colour) for name, colour in colours.items()}
    muted = variables["text-muted"]
    styles["muted"] = Style(color=muted) if muted.startswith("#") and len(muted) == 7 else Style(dim=True)
    styles["ground"] = Style(bgcolor=Color.parse(variables["surface"]).rich_color)
    own = {"code": styles["accent"], "code_block": Style(), "block_quote": styles["muted"], "list": Style()}
    own |= {"item.bullet": styles["primary"], "item.number": styles["primary"]}
    own |= {"link_url": styles["primary"] + Style(underline=True)}
    own |= {f"h{level}": Style(bold=True) + (styles["primary"] if level <= 2 else None) for level in range(1, 7)}
    theme = Theme(styles | {f"markdown.{name}": style for name, style in own.items()})
    return Console(
        theme=theme, color_system="truecolor", markup=False, emoji=False, highlight=False, width=80, height=24
    )


class Typesetter:
    """Sets a text that grows at its end. Only the last block is read and set again."""

    def __init__(self, console: Console, width: int) -> None:
        self.console, self.width = console, width
        self._settled: list[Strip] = []
        self._settled_lines = 0

    def lines(self, text: str) -> list[Strip]:
        """Each block is followed by a blank line."""
        rest = text.split("\n")[self._settled_lines :]
        blocks, lines, settling = [*_blocks(parser().parse("\n".join(rest)))], list[Strip](), 0
        for block, following in zip(blocks, [*blocks[1:], []], strict=False):
            start, end = block[0].map or (0, 0)
            lines += self._set(block, "\n".join(rest[start:end]))
            # The next block must have two whole lines: until then it may yet turn out to belong to this one.
            if following and _first_line(following) + 2 < len(rest):
                self._settled, lines, settling = self._settled + lines, [], _first_line(following)
        self._settled_lines += settling
        return self._settled + lines

    def _set(self, block: Sequence[Token], source: str) -> list[Strip]:
        """What Markdown would drop, such as `42.` or a table's spare cells, is shown as it was written."""
        is_whole = _letters(source) <= sum(_letters(token.content + token.info) for token in block)
        has_words = any(token.content or token.type == "hr" for token in block)
        if len(source) <= _LARGEST_BLOCK and is_whole and has_words:
            return self.plain(_Block([_spelled_out(token) for token in block]))
        return self.plain(Text(source.rstrip()))

    def plain(self, renderable: RenderableType) -> list[Strip]:
        rendered = self.console.render_lines(renderable, self.console.options.update(width=self.width), pad=False)
        lines = list(dropwhile(lambda line: not line.text, (Strip(map(_harmless, line)) for line in rendered)))
        return [*lines, Strip([])] if lines else []


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))


def _spelled_out(token: Token) -> Token:
    """Keeps line breaks, as a poem or an address needs, and shows where a link leads."""
    children, address = [], ""
    for child in token.children or []:
        children.append(child.copy(type="hardbreak") if child.type == "softbreak" else child)
        if child.type == "link_open":
            address = "" if child.info == "auto" else str(child.attrs["href"])
        elif child.type == "link_close" and address:
            children.append(Token("text", "", 0, content=f" ({address})"))
    return token.copy(children=children) if children else token


def _blocks(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    start = 0
    for end, token in enumerate(tokens, start=1):
        if token.level == 0 and token.nesting != 1:
            yield list(tokens[start:end])
            start = end


def _first_line(block: Sequence[Token]) -> int:
    return block[0].map[0] if block and block[0].map else 0


def _harmless(segment: Segment) -> Segment:
    """An entity can spell a control character. A link is kept from the terminal, which would open it."""
    style = segment.style
    if style and style.link:
        style = style.update_link(None) + Style(meta={"href": style.link})
    return Segment(printable(segment.text), style)
