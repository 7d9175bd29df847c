import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from refparse.bundle import DATA
from refparse.recipes.download import download_treebanks, main
from refparse.runtime.errors import InputError

FILES = {"train": b"first file\n", "dev": b"second file\n"}
TREEBANKS = {
    "tiny": {
        "credit": "made up",
        "files": {
            name: {"path": name, "bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
            for name, content in FILES.items()
        },
    }
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path[1:])
        if content is None:
            self.send_error(404)
        elif content:  # otherwise it hangs up
            self.send_response(200)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests = dict(FILES), []
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_downloads_only_what_is_missing(server, tmp_path):
    download_treebanks(TREEBANKS, server.url, tmp_path)
    (tmp_path / "tiny" / "dev").unlink()
    download_treebanks(TREEBANKS, server.url, tmp_path)
    assert {path.name: path.read_bytes() for path in (tmp_path / "tiny").iterdir()} == FILES
    assert server.requests == ["/train", "/dev", "/dev"]


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "404"), (b"", "closed connection"), (b"second", "checksum"), (FILES["dev"] + b"x", "checksum")],
)
def test_a_failed_download_leaves_nothing(server, tmp_path, content, message):
    server.files["dev"] = content
    with pytest.raises(InputError, match=f"/dev: .*{message}"):
        download_treebanks(TREEBANKS, server.url, tmp_path / "treebanks")
    assert list(tmp_path.iterdir()) == []


def test_an_edited_file_is_not_overwritten(server, tmp_path):
    download_treebanks(TREEBANKS, server.url, tmp_path)
    (tmp_path / "tiny" / "dev").write_text("my edits")
    with pytest.raises(InputError, match="differs from the pinned file"):
        download_treebanks(TREEBANKS, server.url, tmp_path)
    assert (tmp_path / "tiny" / "dev").read_text() == "my edits"


def test_the_pins_accept_the_real_treebanks(server, shared, tmp_path):
    for name, treebank in json.loads((DATA / "open_treebanks.json").read_bytes()).items():
        for file_name, pin in treebank["files"].items():
            server.files[pin["path"]] = (shared / "treebanks" / name / file_name).read_bytes()
    assert main([str(tmp_path), "--mirror", server.url]) == 0
    assert len(list(tmp_path.glob("*/*.conllu"))) == 11
