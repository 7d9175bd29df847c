"""Downloads the open UD treebanks, each file checked against its pinned checksum."""

import argparse
import hashlib
import json
from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from refparse.bundle import DATA
from refparse.cli import Arguments, run_command
from refparse.corpus.text_files import replacing
from refparse.runtime.errors import InputError, log

UPSTREAM = "https://raw.githubusercontent.com"
_TIMEOUT_SECONDS = 60


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("data", __doc__)
    arguments.add_argument("folder", type=Path)
    arguments.add_argument("--mirror", default="", metavar="URL", help=f"stands for {UPSTREAM}")
    return run_command(arguments, _run, argv)


def _run(options: argparse.Namespace) -> None:
    treebanks = json.loads((DATA / "open_treebanks.json").read_bytes())
    download_treebanks(treebanks, options.mirror or UPSTREAM, options.folder)


def download_treebanks(treebanks: dict[str, Any], server: str, folder: Path) -> None:
    """`treebanks` is data/open_treebanks.json. It pins each file by its path, its size and its SHA-256."""
    missing = {}
    for name, treebank in treebanks.items():
        for file_name, pin in treebank["files"].items():
            path = folder / name / file_name
            if not path.exists():
                missing[path] = pin
            elif not _is_pinned(path.read_bytes(), pin):
                raise InputError(f"{path}: differs from the pinned file; move it away to download that")

    # Nothing touches the disk until every file has arrived and passed: they are a few megabytes each.
    arrived = {}
    for path, pin in missing.items():
        url = f"{server.rstrip('/')}/{pin['path']}"
        arrived[path] = _fetch(url, pin)
    for path, content in arrived.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            partial.write_bytes(content)
    for name, treebank in treebanks.items():
        log.info("%s is ready (%s)", folder / name, treebank["credit"])


def _fetch(url: str, pin: dict[str, Any]) -> bytes:
    log.info("downloading %s", url)
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            content: bytes = response.read(pin["bytes"] + 1)
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"{url}: {error}; nothing was saved") from None
    if not _is_pinned(content, pin):
        raise InputError(f"{url}: cut short or changed, for its checksum differs; nothing was saved")
    return content


def _is_pinned(content: bytes, pin: dict[str, Any]) -> bool:
    return hashlib.sha256(content).hexdigest() == pin["sha256"]


if __name__ == "__main__":
    raise SystemExit(main())
