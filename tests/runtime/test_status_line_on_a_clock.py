from types import SimpleNamespace

from refparse.runtime import status_line

ERASE = "\r\x1b[K"


def test_the_line_is_redrawn_twice_a_second_with_its_pace_and_is_erased_once(monkeypatch, capsys):
    monkeypatch.setattr(
        status_line, "time", SimpleNamespace(monotonic=iter([8, 8.25, 8.5, 8.75, 12]).__next__)
    )
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    with status_line.WordCounter("parsed") as counter:
        counter.erase()
        for _ in range(4):
            counter.add(1001)
        counter.erase()
    lines = ["", "parsed 2,002 words, 4,004 a second\r", "parsed 4,004 words, 1,001 a second\r", ""]
    assert capsys.readouterr().err.split(ERASE) == lines
