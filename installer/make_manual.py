"""Turns the README and docs/ into web pages, which a Windows user can read without a Markdown viewer.

Usage: make_manual.py FOLDER REPOSITORY
"""

import html
import os
import re
import shutil
import sys
from pathlib import Path

import markdown

STYLE = """
:root { color-scheme: light dark }
body { font: 16px/1.55 system-ui, sans-serif; max-width: 58rem; margin: 2rem auto; padding: 0 1rem }
img { max-width: 100% }
code, pre { font: 0.9em/1.45 ui-monospace, Consolas, monospace; background: #8882; border-radius: 4px }
code { padding: 0.1em 0.3em }
pre { padding: 0.8em; overflow-x: auto }
pre code, td code { overflow-wrap: anywhere }
pre code { font-size: 1em; padding: 0; background: none }
table { border-collapse: collapse }
td, th { border: 1px solid #8886; padding: 0.35em 0.7em; text-align: left; vertical-align: top }
"""
LOCAL_LINK = re.compile(r'\b(href|src)="(?!\w+:|#)([^"#]+)')


def place_in_manual(source: Path) -> Path:
    """Of a file of the repository. LICENSE.txt and the examples are installed beside the manual."""
    if source == Path("README.md"):
        return Path("index.html")
    if source.parts[0] == "docs":
        inside = source.relative_to("docs")
        return inside.with_suffix(".html") if source.suffix == ".md" else inside
    return Path("..", "LICENSE.txt" if source == Path("LICENSE") else source)


def web_page(source: Path, text: str) -> str:
    def link_to(target: Path) -> str:
        return Path(os.path.relpath(place_in_manual(target), place_in_manual(source).parent)).as_posix()

    body = markdown.markdown(text, extensions=["fenced_code", "tables", "toc"])
    body = LOCAL_LINK.sub(
        lambda link: f'{link[1]}="{link_to(Path(os.path.normpath(source.parent / link[2])))}', body
    )
    title = html.escape(text.partition("\n")[0].lstrip("# "))
    return (
        f'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>{title}</title>\n'
        f"<style>{STYLE}</style>\n"
        f'<nav><a href="{link_to(Path("README.md"))}">Nonius manual</a></nav>\n{body}\n'
    )


def main() -> None:
    folder, repository = map(Path, sys.argv[1:])
    shutil.rmtree(folder, ignore_errors=True)
    for file in [repository / "README.md", *filter(Path.is_file, (repository / "docs").rglob("*"))]:
        source = file.relative_to(repository)
        target = folder / place_in_manual(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.suffix == ".md":
            target.write_text(web_page(source, file.read_text(encoding="utf-8")), encoding="utf-8")
        else:
            shutil.copyfile(file, target)


if __name__ == "__main__":
    main()
