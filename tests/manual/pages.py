"""The manual's pages, and the examples in them."""

import re
import shlex
from functools import cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests.shared import ROOT

README, INDEX = ROOT / "README.md", ROOT / "docs/README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]
WALKS = [README, *sorted((ROOT / "docs/guides").glob("*.md"))]
"""The pages that a reader follows from top to bottom."""
SHELLS = "sh", "console"

NOT_RUN = "scripts/test"
"""The only command that a walk may show and the tests pass over, since it runs them."""


def name_of(page):
    return str(page.relative_to(ROOT))


class Command(NamedTuple):
    text: str
    shown: list[str] | None
    """What the page says that it prints. Only a `console` block says so."""

    @property
    def parts(self):
        """The words of each program in a pipeline or a list, without redirections and the variables before them."""
        line = re.sub(r"\$\(.*?\)", "x=x", self.text.replace("\\\n", ""))  # What `$(...)` gives is not known here.
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split, parts = True, [[]]
        for word in lexer:
            if word in ("|", "&", "&&", "||", ";"):
                parts.append([])
            elif parts[-1] or not re.match(r"\w+=|env$", word):
                parts[-1].append(word)
        return [list(takewhile(lambda word: word.strip("<>&") or not word, part)) for part in parts if part]

    @property
    def program(self):
        return self.parts[0][0] if self.parts else None


class Block(NamedTuple):
    place: str
    language: str
    text: str
    introduction: str
    """The paragraph before it."""

    @property
    def commands(self):
        if self.language not in SHELLS:
            return []
        commands = []
        for line in re.split(r"(?<!\\)\n", self.text.rstrip()):
            if self.language == "sh":
                commands += [Command(line, None)] * bool(line.partition("#")[0].strip())
            elif line.startswith("$ ") or line == "^C":
                commands.append(Command(line.removeprefix("$ "), []))
            else:
                commands[-1].shown.append(line)
        return commands

    @property
    def file(self):
        """The file that the reader is told to write it to, as in "Save this as `sources.toml`:"."""
        named = re.search(r"(?:as|to)\s`([\w./-]+\.\w+)`:$", self.introduction)
        return named[1] if named and self.language not in SHELLS else None


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def blocks(page, *languages):
    prose_or_code = [token for token in _tokens(page) if token.type in ("inline", "fence")]
    return [
        Block(f"{name_of(page)}:{token.map[0] + 1}", token.info, token.content, before.content)
        for before, token in pairwise(prose_or_code)
        if token.type == "fence" and (token.info in languages or not languages)
    ]


def code_in_prose(page):
    return [each.content for token in _tokens(page) for each in token.children or () if each.type == "code_inline"]
