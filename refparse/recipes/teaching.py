"""What a model with a pretrained encoder can teach one without: trees for new text, and word vectors."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.sentences import Sentence, write_sentences
from refparse.corpus.text_files import text_output
from refparse.inference.building import build
from refparse.inference.files import parse_file
from refparse.inference.raw_text import split_running_text
from refparse.inference.request import Request
from refparse.models.model import Model
from refparse.models.pretrained import whole_word_embeddings
from refparse.runtime.errors import log

SENTENCE_LENGTHS = range(3, 51)  # longer ones cost the most time, and have the most wrong arcs
SENTENCES_IN_A_PART = 5000  # a run that is stopped loses at most one part
VECTOR_UNITS = 100


def new_sentences(teacher: Model, paragraphs: Iterable[str], known: Iterable[Sentence]) -> Iterator[Sentence]:
    """The text's sentences, each once, less any that is among `known`."""
    seen = {_letters(sentence) for sentence in known}
    lines = (" ".join(paragraph.split()) + "\n\n" for paragraph in paragraphs)
    for written in split_running_text(teacher, lines, "the text"):
        sentence = written._replace(starts_paragraph=False).as_conllu("the text")
        letters = _letters(sentence)
        if len(sentence) in SENTENCE_LENGTHS and letters not in seen:
            seen.add(letters)
            yield sentence


def _letters(sentence: Sentence) -> str:
    """Two copies of a sentence have the same, whatever their case, punctuation and division into words."""
    return re.sub(r"\W", "", "".join(sentence.words).lower())


def model_labelled(teacher: Model, source: Path, folder: Path) -> list[Path]:
    """Parses `source` a part at a time, into `folder`, and returns the parts. Those that are there stay."""
    sentences = read_treebank(source)
    pipeline = build(teacher, Request(tags="predicted"))
    folder.mkdir(exist_ok=True)
    parts = []
    for start in range(0, len(sentences), SENTENCES_IN_A_PART):
        part = folder / f"{start:07}.conllu"
        if not part.exists():
            log.info("the teacher is at sentence %d of %d", start, len(sentences))
            unparsed = folder / "unparsed.conllu"
            save_sentences(sentences[start : start + SENTENCES_IN_A_PART], unparsed)
            parse_file(pipeline, str(unparsed), str(part))
            unparsed.unlink()
        parts.append(part)
    return parts


def save_sentences(sentences: Iterable[Sentence], path: Path) -> None:
    with text_output(path) as file:
        write_sentences(sentences, file)


def join_treebanks(parts: Sequence[Path], path: Path) -> None:
    save_sentences(chain.from_iterable(map(read_treebank, parts)), path)


def save_word_vectors(teacher: Model, path: Path) -> None:
    """The encoder's input embeddings of whole words, reduced to their first principal components."""
    words, embeddings = whole_word_embeddings(teacher.vocabulary.encoder)  # [word, unit]
    centred = embeddings - embeddings.mean(axis=0)
    _, directions = np.linalg.eigh(centred.T @ centred)  # as columns, the one of most variance last
    vectors = centred @ directions[:, ::-1][:, :VECTOR_UNITS]
    with text_output(path) as file:
        for word, vector in zip(words, vectors):
            print(word, *(f"{number:.4f}" for number in vector), file=file)
