"""The way in: from a file to sentences, and from each sentence to what the networks are given of it."""

from collections.abc import Iterable, Iterator, Sequence

from refparse.corpus.dependency_files import read_sentences
from refparse.corpus.sentences import EMPTY, Analysis, Sentence
from refparse.corpus.spacing import WrittenSentence, form_of
from refparse.corpus.text_files import name_of, numbered_lines
from refparse.corpus.typed_text import split_at_spaces, warn_of_glued_punctuation
from refparse.corpus.typography import as_known
from refparse.inference.pipeline import Pipeline
from refparse.inference.raw_text import split_each_line, split_running_text
from refparse.models.model import Model
from refparse.models.vocabulary import warn_of_unknowns
from refparse.runtime.errors import MAX_WORDS, InputError, check_length


def read_input(pipeline: Pipeline, path: str) -> Iterator[Sentence]:
    """The file's sentences, read in the form that the request names."""
    request = pipeline.request
    if not (request.raw or request.text):
        return read_sentences(path, request.columns, MAX_WORDS)
    source = name_of(path)
    lines = (line for _, line in numbered_lines(path, keeps_endings=True))
    return (sentence.as_conllu(source, request.offsets) for sentence in split_text(pipeline, lines, source))


def split_text(pipeline: Pipeline, lines: Iterable[str], source: str) -> Iterator[WrittenSentence]:
    """The sentences and words of a text, found as the request says. `lines` have their endings."""
    if pipeline.request.raw:
        return split_running_text(pipeline.model, lines, source, pipeline.request.width)
    if pipeline.request.split_punctuation:
        return split_each_line(pipeline.model, lines, source)
    return split_at_spaces(lines, source)


def words_to_read(model: Model, found_words: Iterable[str]) -> list[str]:
    """Words that the tokenizer found, as the networks are given them."""
    return [as_known(form_of(word), model.vocabulary.knows) for word in found_words]


def given_of(pipeline: Pipeline, sentence: Sentence) -> Analysis:
    """All that the networks may read of a sentence. It has heads and labels only if those are to be kept."""
    request = pipeline.request
    place = sentence.place()
    check_length(len(sentence), place, request.width)
    if request.confidence and not sentence.has("misc"):
        raise InputError(f"{place}: with no MISC column, there is no room for --confidence")

    words = sentence.words
    if request.raw or request.split_punctuation:
        words = words_to_read(pipeline.model, words)
    given = Analysis(words, place=place)
    if reads_tags(pipeline):
        tags = _unless_empty(_tags(pipeline, sentence))
        given = given._replace(tags=tags, feats=_unless_empty(sentence.column("feats")))
    if request.tags == "gold" and not given.tags:
        raise InputError(f"{place}: has no tags; leave out --tags gold to use the tagger")
    if request.keep_heads:
        given = given._replace(heads=sentence.heads(allow_gaps=True), labels=sentence.labels)
    return given


def reads_tags(pipeline: Pipeline) -> bool:
    """Whether the networks are given the input's tags and FEATS. By default, if they were in training."""
    model = pipeline.model
    if pipeline.request.tags:
        return pipeline.request.tags == "gold"
    return model.tags == "gold" and model.vocabulary.can_predict("tags")


def _tags(pipeline: Pipeline, sentence: Sentence) -> list[str]:
    """Where the model's column is empty, the other column stands in, if the model knows its tag."""
    model = pipeline.model
    own_column = sentence.column(model.tag_column)
    if EMPTY not in own_column:
        return own_column
    either_column = sentence.tags(model.tag_column)
    known = model.vocabulary.tags
    return [either if either in known else own for own, either in zip(own_column, either_column)]


def _unless_empty(cells: list[str]) -> list[str]:
    return [] if set(cells) == {EMPTY} else cells


def warn_of_odd_input(pipeline: Pipeline, sentences: Sequence[Analysis]) -> None:
    vocabulary = pipeline.model.vocabulary
    if pipeline.request.text and not pipeline.request.split_punctuation:
        warn_of_glued_punctuation((word for each in sentences for word in each.words), vocabulary.knows)
    without_gaps = [each._replace(tags=[tag for tag in each.tags if tag != EMPTY]) for each in sentences]
    warn_of_unknowns(vocabulary, without_gaps)
