"""What a user asks of a model. `parse`, `explain` and the Python API all make one, and it is checked here.

The fields are named after the flags of `parse`, and so are the messages. This module does not import
NumPy, since the commands read their flags before they set its thread count.
"""

from dataclasses import dataclass

from refparse.models.systems import READINGS, SCORER, SYSTEMS, TAG_SOURCES, is_reranked, is_svm
from refparse.runtime.errors import MAX_BEAM, MAX_TREES, USUAL_BEAM, InputError

BEAMS = ("pacm", "papm")  # Duan et al.'s
SEARCHES = ("greedy", *BEAMS)  # each has a decoder in `decoders.DECODER_OF_SEARCH`
PRINTED = ("printed-theorem", "printed-eq8")  # the engines that use the paper's faulty sets
ENGINES = ("cubic", "literal", *PRINTED)


@dataclass(frozen=True)
class Request:
    """None leaves a choice to the model. A request that contradicts itself cannot be made."""

    # The form of the input. With none of these, it is a file in columns whose layout is evident.
    text: bool = False  # one sentence a line
    raw: bool = False  # running text
    split_punctuation: bool = False
    columns: str | None = None

    # What is read of the input, besides its words.
    tags: str | None = None
    keep_heads: bool = False

    # How the tree is found.
    system: str | None = None
    search: str = "greedy"
    beam: int | None = None
    beta: float | None = None
    reading: str | None = None
    engine: str | None = None
    no_arc_check: bool = False
    plain: bool = False

    # What comes with the tree.
    offsets: bool = False
    confidence: bool = False
    k_best: int | None = None
    trace: bool = False

    def __post_init__(self) -> None:
        self._check_values()
        self._check_input()
        self._check_search()

    @property
    def width(self) -> int:
        """How many hypotheses of each sentence the search holds."""
        return (self.beam or USUAL_BEAM) if self.search in BEAMS else 1

    def _check_values(self) -> None:
        _refuse_unless_among("--system", self.system, tuple(SYSTEMS))
        _refuse_unless_among("--tags", self.tags, TAG_SOURCES)
        _refuse_unless_among("--search", self.search, SEARCHES)
        _refuse_unless_among("--reading", self.reading, READINGS)
        _refuse_unless_among("--engine", self.engine, ENGINES)
        if self.beta is not None and not 0 <= self.beta <= 1:
            raise InputError(f"--beta must be a number from 0 to 1, not {self.beta}")
        if self.beam and self.beam > MAX_BEAM:
            raise InputError(f"--beam {self.beam} is past the limit of {MAX_BEAM}")
        if self.k_best and self.k_best > MAX_TREES:
            raise InputError(f"--k-best {self.k_best} is past the limit of {MAX_TREES:,}")

    def _check_input(self) -> None:
        if self.text and self.raw:
            raise InputError("give --text for a sentence on each line, or --raw, not both")
        if self.split_punctuation and self.raw:
            raise InputError("--raw finds the words itself; leave out --split-punctuation")
        if self.split_punctuation and not self.text:
            raise InputError("--split-punctuation needs --text")
        if self.offsets and not (self.text or self.raw):
            raise InputError("--offsets needs a text to count in: give --raw or --text")
        if self.text or self.raw:
            if self.columns:
                raise InputError("--columns needs a file in columns, not --text or --raw")
            if self.keep_heads:
                raise InputError("--keep-heads needs a file with heads, not --text or --raw")
            if self.tags == "gold":
                raise InputError("--tags gold needs a file with tags, not --text or --raw")

    def _check_search(self) -> None:
        is_greedy = self.search == "greedy"
        steers_the_parser = not is_greedy or self.beta is not None or self.reading or self.engine
        has_extras = self.keep_heads or self.confidence or self.k_best
        if self.beam and self.search not in BEAMS:
            raise InputError("--beam needs --search pacm or papm")
        if self.engine in PRINTED and (not is_greedy or self.keep_heads):
            cause = "is for Algorithm 3 alone, with no --search or --keep-heads"
            raise InputError(f"--engine {self.engine} {cause}")
        if self.k_best and steers_the_parser:
            cause = "ranks by the scorer alone, with no --search, --beta, --reading or --engine"
            raise InputError(f"--k-best {cause}")
        if self.plain and (has_extras or self.engine or self.trace):
            raise InputError("--plain has no --keep-heads, --confidence, --k-best, --engine or --trace")
        if self.trace and has_extras:
            raise InputError("--trace cannot record --keep-heads, --confidence or --k-best")

    def check_system(self, system: str, preset: str, has_arc_check: bool) -> None:
        """Refuses what this system cannot do, and any flag that would do nothing to it."""
        for flag, value in (("--beta", self.beta), ("--reading", self.reading), ("--engine", self.engine)):
            if value is not None and not is_reranked(system):
                raise InputError(f"{flag} needs a system with future reward, which {system} is not")
        if self.search != "greedy" and system == SCORER:
            raise InputError("--search needs a transition parser; the scorer's decoder is exact")
        if self.search not in ("greedy", *BEAMS) and (self.plain or is_svm(system)):
            raise InputError(f"--search {self.search} is not in the papers, so it has no --plain or SVM form")
        if (self.confidence or self.k_best) and SCORER not in SYSTEMS[system]:
            raise InputError(f"confidences and the k best trees come from the scorer, which {system} lacks")
        if self.keep_heads and is_svm(system):
            raise InputError(f"keeping heads takes future reward, which {system} lacks")
        if self.trace and (self.search != "greedy" or is_svm(system)):
            raise InputError("--trace records only the greedy search of Zhou et al.'s systems")
        if self.no_arc_check and not (system == "yamada" and self.search in BEAMS and has_arc_check):
            raise InputError("--no-arc-check needs a beam on yamada, in a model trained with --arc-check")
        if self.plain and preset != "paper" and not is_svm(system):
            raise InputError("--plain is the papers' own method, so it needs a --model of the paper preset")


def _refuse_unless_among(flag: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"{flag} must be one of {', '.join(choices)}, not {value!r}")
