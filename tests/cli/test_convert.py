import gzip
import subprocess
import sys

import pytest
from treebank_text import conllu, saved

TREE = "( (IP (NP-SBJ (PN 我)) (VP (VV 来))) )\n"
CONVERTED = conllu([("我", "_", "PN", 2, "SUB"), ("来", "_", "VV", 0, "ROOT")])
CHINESE = ("convert", "--rules", "ctb-zhang-clark")


def test_writes_utf8_whatever_the_input_and_the_locale(command, tmp_path):
    path = saved(tmp_path / "chtb_001.fid", TREE.encode("gb18030"))
    assert command(*CHINESE, "--encoding", "gb18030", path, PYTHONIOENCODING="ascii").stdout == CONVERTED
    assert command(*CHINESE, "-", stdin=TREE).stdout == CONVERTED
    refusal = command(*CHINESE, path)
    assert refusal.returncode == 2
    assert "chtb_001.fid:1: not UTF-8 text; give the right --encoding" in refusal.stderr


def test_reads_a_folder_in_the_order_of_its_numbers(command, tmp_path):
    (tmp_path / "00").mkdir()
    for name, word in [("chtb_1001.nw", "c"), ("CHTB_999.FID", "b"), ("00/wsj_0001.mrg.gz", "a")]:
        content = f"(NN {word})".encode()
        saved(tmp_path / name, gzip.compress(content) if name.endswith(".gz") else content)
    saved(tmp_path / "README", "not a tree")
    saved(tmp_path / "._chtb_001.fid", b"\0")
    (tmp_path / "00" / "loop").symlink_to(tmp_path)
    assert command(*CHINESE, tmp_path).stdout == conllu(*([(word, "_", "NN", 0, "ROOT")] for word in "abc"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--rules", "collins", "-"), "neither a file of head rules nor one of ptb-ym"),
        (("--rules", "ptb-ym", "--encoding", "hex", "-"), "'hex' is not a text encoding"),
        (("--rules", "ptb-ym", "-"), "standard input: no tree has a word"),
    ],
)
def test_bad_usage_is_refused(command, arguments, message):
    result = command("convert", *arguments, stdin="")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_closed_pipe_ends_it_quietly(tmp_path):
    arguments = [sys.executable, "-m", "refparse", *CHINESE, saved(tmp_path / "f", TREE * 5000)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
