import re

from tests.manual.pages import INDEX, PAGES, README, WALKS, name_of
from tests.shared import ROOT


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_every_page_that_the_code_points_to_exists():
    files = [
        file for folder in ("service", "clients", "deploy", "k8s", "scripts") for file in (ROOT / folder).rglob("*")
    ]
    texts = (file.read_text(errors="replace") for file in files if file.is_file() and file.suffix != ".pyc")
    named = {path for text in texts for path in re.findall(r"\bdocs/[\w/-]+\.md", text)}
    assert "docs/operations/runbook.md" in named
    assert [path for path in named if not (ROOT / path).is_file()] == []


def unlinked(pages, source):
    links = {(source.parent / path).resolve() for path in re.findall(r"\]\(([^)#]+)\)", source.read_text())}
    return [name_of(page) for page in pages if page not in {*links, source, README}]


def test_the_index_lists_every_page():
    assert unlinked(PAGES, INDEX) == []


def test_the_readme_leads_to_every_guide_and_to_the_index():
    assert unlinked([*WALKS, INDEX], README) == []
