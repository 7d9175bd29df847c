import sys

import pytest
from treebank_text import saved

from refparse.parse import main
from refparse.runtime import status_line


@pytest.mark.parametrize("is_terminal", [True, False])
def test_parse_shows_its_progress_only_on_a_terminal(tmp_path, capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(status_line, "REDRAW_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    source = saved(tmp_path / "in", "Owls hoot .\nCats sleep\n")
    assert main([str(source), "--text", "--jobs=1", f"--output={tmp_path / 'out'}"]) == 0
    messages = capsys.readouterr().err
    assert ("parsed 5 words" in messages) == is_terminal
    assert messages.rpartition("\x1b[K")[2] == "tags: the model's own\n"  # the count was erased
