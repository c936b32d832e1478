"""The facts of a Markdown list or note, each with the heading and the parent items that it stands under."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from learners.text.stopwords import LEADING_ON

# Titles that say only that this is a list of things to remember, and those of the parts of Claude's memory.
_SAYS_NOTHING = re.compile(
    r"(?:(?:my|project|saved|user) )?(?:memory|memories|notes?|facts?|index)(?: index)?"
    r"|(?:work|personal)(?: context)?|top of mind|brief history|",
    re.IGNORECASE,
)
_POINTS_TO_A_FILE = re.compile(
    r"(?:\[.{0,500}\]\([^)]{0,500}\.(?:md|markdown)>?\)|\[\[.{0,500}\]\])\s*(?:[-–—:] .*)?", re.I | re.DOTALL
)
_WRAPPED_FROM = 45  # characters in the line before


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable(["reference", "code"])


def _tree(body: str) -> Node:
    body = re.sub(r"(?m)^([ \t]*)[•◦–][ \t]+", r"\1- ", re.sub(r"(?s)<!--.{0,2000}?-->", "", body))
    return Node(_parser().parse(body))


def is_list(body: str) -> bool:
    blocks = [block for block in _tree(body).children if block.type != "hr" and not _rank(block)]
    return all(block.type.endswith(("list", "table")) for block in blocks) and len(list(_facts(blocks, []))) > 1


def facts(body: str) -> list[str | None]:
    """None stands for something that is no fact, and is to be counted: code, or an index's pointer to a file."""
    return list(_facts(_tree(body).children, []))


def _facts(blocks: Sequence[Node], above: list[str]) -> Iterator[str | None]:
    headings, label = dict[str, str](), ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        under = [*above, *headings.values(), label]
        if rank := _rank(block):
            words, label = _words(block), ""
            headings = {tag: text for tag, text in headings.items() if tag < rank}
            if (following is None or "" < _rank(following) <= rank) and not _SAYS_NOTHING.fullmatch(words):
                yield (
                    _under([*above, *headings.values()], words) if len(words.split()) > 2 else None
                )  # it heads nothing
            headings[rank] = words
        elif block.type == "paragraph":
            lines = _lines(_words(block, "\n"))
            leads = (
                following is not None
                and following.type.endswith("list")
                and lines[-1:] != []
                and lines[-1].endswith(":")
            )
            label = lines.pop() if leads else ""
            yield from (_under([*above, *headings.values()], line) for line in lines)
        elif block.type.endswith("list"):
            yield from (fact for item in block.children for fact in _of_item(item, under))
        elif block.type == "table":
            names, *rows = ([_words(cell) for cell in row.children] for part in block.children for row in part.children)
            cells = (zip(names, row, strict=False) for row in rows)
            yield from (
                _under(under, "; ".join(f"{name}: {cell}" if name else cell for name, cell in row if cell))
                for row in cells
            )
        elif block.type == "blockquote":
            yield from _facts(block.children, under)
        elif block.type == "fence":
            yield None


def _of_item(item: Node, above: list[str]) -> Iterator[str | None]:
    own = [block for block in item.children if block.type == "paragraph"]
    below = [block for block in item.children if block.type != "paragraph"]
    words = re.sub(r"^\[([ xX])\] ", lambda box: "To do: " if box[1] == " " else "Done: ", " ".join(map(_words, own)))
    if own and _POINTS_TO_A_FILE.fullmatch(own[0].children[0].content):
        yield None
    elif words and not (below and (words.endswith(":") or len(words.split()) < 4)):
        yield _under(above, words)
    yield from _facts(below, [*above, words])


def _under(above: list[str], words: str) -> str:
    titles = (each.rstrip(":.") for each in above)
    return ": ".join([*(title for title in titles if not _SAYS_NOTHING.fullmatch(title)), words])


def _rank(block: Node) -> str:
    """Empty for what is no heading."""
    return block.tag if block.type == "heading" else "h7" if _is_a_label(block) else ""


def _is_a_label(block: Node) -> bool:
    """A few emphasised words on a line of their own, in place of a heading."""
    parts = (
        [part for part in block.children[0].children if part.type != "text" or part.content.strip(": ")]
        if block.type == "paragraph"
        else []
    )
    return len(parts) == 1 and parts[0].type in ("strong", "em") and len(_words(block).split()) <= 4


def _words(node: Node, line_break: str = " ") -> str:
    def raw(node: Node) -> str:
        if node.type in ("softbreak", "hardbreak"):
            return line_break
        inner = "".join(map(raw, node.children)) if node.children else node.content if node.token else ""
        return f"(no longer: {inner})" if node.type == "s" else inner

    return re.sub(r"[ \t]+", " ", re.sub(r"\[\[(?:[^\]|]{0,200}\|)?([^\]]{1,200})\]\]", r"\1", raw(node))).strip()


def _lines(paragraph: str) -> list[str]:
    """A fact a line, unless the line was only wrapped to fit."""
    found: list[str] = []
    for line in filter(None, map(str.strip, paragraph.split("\n"))):
        is_open = bool(found) and found[-1][-1] not in ".!?:。"
        if is_open and (
            (len(found[-1]) >= _WRAPPED_FROM and not line[0].isupper()) or found[-1].rpartition(" ")[2] in LEADING_ON
        ):
            found[-1] += f" {line}"
        else:
            found.append(line)
    return found
