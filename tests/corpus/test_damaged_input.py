"""Whatever the damage, a reader gives a sound result, or an InputError that names the file."""

import json
import shutil
import struct
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from treebank_text import conllu, malt, saved

import refparse
from refparse.corpus.conversion import converted
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.head_rules import read_head_rules
from refparse.corpus.word_vectors import read_word_vectors
from refparse.models.model import load_model

pytestmark = pytest.mark.slow

TREE = [("#", "#", "#", 2, "dep"), ("猫", "NN", "NN", 0, "ROOT"), ("10 000", "CD", "CD", 2, "num")]
PLUS = "# global.columns = FORM ID HEAD A:B\nab\t1-2\t_\t_\na\t1\t0\t*\nb\t2\t1\t*\n\n"
BRACKETS = "<S ID=1>\n( (S (NP-SBJ (-NONE- *) (NN 猫))\n(VP (VBZ is)) (. .)) )\n</S>\n(NP (NN a))\n"
VECTORS = b"a 0.5 1 2\nb c -1 2e-3 4\nd 1 2 3\n"
BINARY = b"2 2\n" + b"".join(key + struct.pack("<2f", 0.5, -3) + b"\n" for key in (b"a ", b"bc "))
PIECES = st.binary(max_size=3) | st.sampled_from([*map(str.encode, '\t\n\r ()<>#-._019"\0'), b"9" * 5000])
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    40,
    10**5,
    10**9,
    2.5,
    float("nan"),
    "",
    "x",
    [],
    [1],
    ["x"],
    [[]],
    {},
    {"x": 1},
]


@st.composite
def damaged(draw, *samples):
    content = draw(st.sampled_from(samples))
    content = content if isinstance(content, bytes) else content.encode()
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        content = (
            content[:start] + draw(PIECES) + content[start + draw(st.sampled_from([0, 1, 2, 9, 10**9])) :]
        )
    return content


@contextmanager
def may_refuse(path):
    try:
        yield
    except refparse.InputError as error:
        assert str(error).startswith(str(path)) and len(str(error)) < 1000


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged") / "f"


@settings(max_examples=300)
@given(damaged(conllu(TREE, TREE), malt(TREE, TREE), PLUS), st.sampled_from([None, None, "form,_,head"]))
def test_dependency_files(path, content, columns):
    with may_refuse(path):
        for sentence in read_treebank(saved(path, content), columns):
            assert all(0 <= head <= len(sentence) for head in sentence.heads())
            assert all(sentence.words + sentence.tags() + sentence.labels)
            assert all(form for _, form in sentence.multiword_tokens().values())


@settings(max_examples=300)
@given(damaged(BRACKETS))
def test_brackets(path, content):
    with may_refuse(path):
        for sentence in converted([saved(path, content)], read_head_rules("ptb-ym"), "UTF-8"):
            assert sentence.heads().count(0) == 1 and "\0" not in sentence.text()


@settings(max_examples=300)
@given(damaged(VECTORS, b"3 3\n" + VECTORS, BINARY))
def test_vectors(path, content):
    with may_refuse(path):
        keys, vectors = read_word_vectors(saved(path, content), set(), 10)
        assert len(set(keys)) == len(vectors) and np.isfinite(vectors).all()


@pytest.fixture(scope="module", params=["format-1/model", "format-2/packed"])
def model(request, tmp_path_factory):
    return shutil.copytree(
        Path(__file__).parents[1] / "stored" / request.param, tmp_path_factory.mktemp("m") / "m"
    )


def check_model(path, content):
    whole = path.read_bytes()
    try:
        with may_refuse(saved(path, content).parent):
            for system in load_model(path.parent).systems:
                parse = refparse.load(path.parent, system=system).parse(["a", "b", "."])
                heads, labels = parse.heads, parse.labels
                assert 0 in heads and {type(label) for label in labels} == {str}
    finally:
        saved(path, whole)


@settings(max_examples=60)
@given(st.data())
def test_a_models_settings(model, data):
    manifest = json.loads((model / "model.json").read_bytes())
    parent, key = {"": manifest}, ""
    for _ in range(data.draw(st.sampled_from([1, 2, 3, 4, 4]))):
        if isinstance(child := parent[key], dict | list) and child:
            parent, key = child, data.draw(st.sampled_from(list(child) if isinstance(child, dict) else [0]))
    parent[key] = data.draw(st.sampled_from(ODD_VALUES))
    check_model(model / "model.json", json.dumps(manifest))


@given(st.data())
def test_a_models_bytes(model, data):
    path = data.draw(st.sampled_from(sorted(model.glob("*.*"))))
    check_model(path, data.draw(damaged(path.read_bytes())))
