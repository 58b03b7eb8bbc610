"""Turn the Markdown in doc/ into the pages that F1 opens. setup.py calls this."""

import re
import shutil
from html import escape
from pathlib import Path

import markdown

PAGE = """<!DOCTYPE html>
<html><head><meta charset="utf-8" /><title>{title}</title><style>
:root {{ color-scheme: light dark; }}
body {{ font: 15px/1.5 sans-serif; max-width: 56em; margin: 1em auto; padding: 0 1em; }}
img {{ max-width: 100%; }}
table {{ border-collapse: collapse; }}
th, td {{ border-bottom: 1px solid #8886; padding: .25em .6em; text-align: left; }}
pre {{ background: #8882; padding: .6em; overflow-x: auto; }}
</style></head><body>
{body}
</body></html>
"""


def build_help(source: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("*.md"))
    links: dict[str, list[str]] = {"widgets": [], "manual": []}
    for path in sorted(source.rglob("*.md")):
        text = path.read_text(encoding="utf-8")
        title = escape(text.splitlines()[0].removeprefix("# "))
        body = markdown.markdown(text, extensions=["tables", "fenced_code", "toc"])
        body = re.sub(r'(href="[^":]*)\.md\b', r"\1.html", body)
        page = path.relative_to(source).with_suffix(".html")
        (target / page).write_text(PAGE.format(title=title, body=body), encoding="utf-8")
        section = "widgets" if page.parent.name == "widgets" else "manual"
        links[section].append(f'<li><a href="{page.as_posix()}">{title}</a></li>')
    # The canvas finds a widget's page by its name among the links under id="widgets".
    index = "<h1>Orange3-FCA</h1>" + "".join(
        f'<h2>{section.title()}</h2><ul id="{section}">{"".join(items)}</ul>'
        for section, items in links.items()
    )
    (target / "index.html").write_text(PAGE.format(title="Orange3-FCA", body=index), "utf-8")
