"""What a whole run says about its baselines: the HTML page, clashes, and unused files."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

from toonshade.testing.golden import Record
from toonshade.values.atomic import replacing

PAGE = "toon-report.html"
_OUR_PICTURE = re.compile(r".+\.[0-9a-f]{8}\.(actual|expected|difference)\.png")
_HEAD = """<!doctype html>
<meta charset="utf-8">
<title>Golden image failures</title>
<style>
body { font: 15px/1.4 system-ui, sans-serif; margin: 2em; }
h2 { font-size: 1.1em; margin: 2em 0 0; }
div { display: flex; gap: 1em; }
figure { margin: 0; flex: 0 1 512px; }
img { width: 100%; image-rendering: pixelated;
      background: repeating-conic-gradient(#ccc 0 25%, #fff 0 50%) 0 0 / 16px 16px; }
</style>
<h1>Golden image failures</h1>
<p>Magenta marks each failing pixel. <code>pytest --toon-update</code> accepts the new pictures.</p>
"""


def _section(record: Record) -> str:
    figures = "".join(
        f'<figure><a href="{quote(name)}"><img src="{quote(name)}" alt="{role}"></a>'
        f"<figcaption>{role}</figcaption></figure>"
        for role, name in record["pictures"].items()
    )
    text = f"<code>{escape(record['baseline'])}</code>: {escape(record['problem'] or '')}"
    return f"<h2>{escape(record['test'])}</h2>\n<p>{text}</p>\n<div>{figures}</div>\n"


def write_page(folder: Path, records: Sequence[Record]) -> Path | None:
    """Writes the page if anything failed, and removes what earlier runs left."""
    failures = sorted((record for record in records if record["problem"]), key=lambda r: r["test"])
    current = {name for record in failures for name in record["pictures"].values()}
    for path in folder.glob("*"):
        if path.name == PAGE or (_OUR_PICTURE.fullmatch(path.name) and path.name not in current):
            path.unlink(missing_ok=True)
    if not failures:
        return None
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / PAGE) as file:
        file.write("".join([_HEAD, *map(_section, failures)]).encode(errors="backslashreplace"))
    return folder / PAGE


def _identity(path: Path) -> object:
    """The same for two spellings of one file, as where names ignore case."""
    status = path.stat() if path.exists() else None
    return (status.st_dev, status.st_ino) if status and status.st_ino else path


def clashes(records: Sequence[Record]) -> list[str]:
    """The baselines that one test updated while another wanted a different picture there."""
    users: dict[object, list[Record]] = defaultdict(list)
    for record in records:
        users[_identity(Path(record["baseline"]))].append(record)
    found = []
    for group in users.values():
        tests = sorted({record["test"] for record in group})
        differ = len({record["digest"] for record in group}) > 1
        if differ and len(tests) > 1 and any(record["updated"] for record in group):
            found.append(f"{group[0]['baseline']} gets different pictures from {', '.join(tests)}")
    return found


def unused(records: Sequence[Record], finished: Iterable[Path]) -> list[Path]:
    """Baselines that no test read, in the `finished` folders and those whose module is gone."""
    used = [Path(record["baseline"]) for record in records]
    siblings = {folder for root in {p.parent.parent for p in used} for folder in root.glob("*/")}
    orphans = {f for f in siblings if not (f.parent.parent / f"{f.name}.py").exists()}
    read = set(map(_identity, used))
    files = [path for folder in {*finished, *orphans} for path in folder.glob("*.png")]
    return sorted(path for path in files if _identity(path) not in read)
