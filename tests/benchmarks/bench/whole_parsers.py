"""The benchmarks that train or parse, on `en_ewt`. Each public method yields one table.

A child process's reported peak memory is at least its parent's, so this one streams treebanks to stay small.
"""

import re
import sys
from functools import cached_property, partial
from itertools import islice

from contest import HEADING, Result, heading, in_turns, line, ours, require_agreement, row, run

from refparse.bundle import ENGLISH
from refparse.corpus.dependency_files import stream_treebank
from refparse.models.zhou.scorer import Scorer

SUPAR_SIZES = {
    "n_embed": Scorer.word,
    "n_feat_embed": Scorer.tag,
    "n_lstm_hidden": Scorer.lstm,
    "n_lstm_layers": Scorer.layers,
    "n_arc_mlp": Scorer.hidden,
}
PAPER_SYSTEMS = ("scorer", "ch", "base", "ch-global")
ROUNDS = 3
COLD_STARTS = 11


class WholeParsers:
    def __init__(self, treebank, peers, folder):
        self.train = treebank / "train.conllu"
        self.dev = treebank / "dev.conllu"
        self.test = treebank / "test.conllu"
        self.peers = peers
        self.folder = folder
        self.epochs = {}  # the result of each (system, jobs) that has been trained

    # ======== The tables

    def training(self):
        yield HEADING
        yield row("an epoch of `scorer`", "SuPar", self._epoch("scorer", jobs=1), self._supar_epoch)

    def parsing(self):
        best = self._paper_parsing
        ch = best["ch"]
        scorer = best["scorer"]
        apart = Result(ch.seconds + scorer.seconds, max(ch.megabytes, scorer.megabytes))
        yield HEADING
        yield row("`ch-global`", "`ch` plus `scorer`", best["ch-global"], apart)
        yield row("`ch-global`", "SuPar", best["ch-global"], best.get("SuPar"))
        yield row("`base`", "UDPipe", best["base"], best["UDPipe"])

    def bundled(self):
        text = self.folder / "test.txt"
        text.write_text(_running_text(self.test), "utf-8")
        contenders = {
            "words": partial(self._parsed, ours, "parse", "ch-global", ENGLISH, "predicted"),
            "text": partial(ours, "parse_text", "ch-global", text),
            "scorer": partial(ours, "parse_text", "scorer", text),
            "UDPipe": partial(self._parsed_by_udpipe, "predicted"),
            "spaCy": partial(self.peers.job, "spaCy", "spacy_parse", text),
        }
        best = in_turns(contenders, ROUNDS)
        yield HEADING
        yield row("from words", "UDPipe, from words", best["words"], best["UDPipe"])
        yield row("from raw text", "UDPipe, from words", best["text"], best["UDPipe"])
        yield row("from raw text", "spaCy", best["text"], best["spaCy"])
        yield row("from raw text, as `scorer`", "spaCy", best["scorer"], best["spaCy"])

    def jobs(self):
        yield HEADING
        for system in ("scorer", "ch"):
            on_two = self._epoch(system, jobs=2)
            on_one = self._epoch(system, jobs=1)
            yield row(f"an epoch of `{system}`, `--jobs 2`", "`--jobs 1`", on_two, on_one)

        parse = [sys.executable, "-m", "refparse.parse", self.train, "--model", self._model]
        outputs = {jobs: self.folder / f"parsed-{jobs}" for jobs in (2, 1)}
        results = {
            jobs: run(*parse, "--system=ch-global", "--jobs", jobs, "-o", output)
            for jobs, output in outputs.items()
        }
        if outputs[1].read_bytes() != outputs[2].read_bytes():
            sys.exit("--jobs changes the parses")
        yield row("`refparse parse` of the training split, `--jobs 2`", "`--jobs 1`", results[2], results[1])

    def products(self):
        """How much of each parser's time the machine would need for its matrix products alone."""
        side = 1024
        peak_rate = 2 * side**3 / ours("square_product", side).seconds
        yield heading("parsing with", "GFLOP", "GFLOP a second", f"share of {peak_rate / 1e9:.0f}")
        for system in PAPER_SYSTEMS:
            counted = ours("count_operations", system, self._model, self.test)
            operations = float(counted.log.split()[-1])
            rate = operations / self._paper_parsing[system].seconds
            yield line(
                f"`{system}`", f"{operations / 1e9:.0f}", f"{rate / 1e9:.0f}", f"{rate / peak_rate:.0%}"
            )

    def start(self):
        text = self.folder / "one.txt"
        text.write_text("The old parser reads a new sentence .")
        commands = {
            "parse": partial(
                run, sys.executable, "-m", "refparse", "parse", "--text", "--model", ENGLISH, text
            ),
            "numpy": partial(run, sys.executable, "-c", "import numpy"),
        }
        best = in_turns(commands, COLD_STARTS)
        yield HEADING
        yield row("one sentence, from a cold start", "`import numpy`", best["parse"], best["numpy"])

    # ======== Training

    def _epoch(self, system, jobs):
        """One epoch, with its dev scores and checkpoint. The systems share one model for each `jobs`."""
        if (system, jobs) not in self.epochs:
            flags = ["--train", self.train, "--dev", self.dev, "--model", self.folder / f"jobs-{jobs}"]
            flags += ["--system", system, "--epochs", 1, "--jobs", jobs, "--resume"]
            result = run(sys.executable, "-m", "refparse.train", *flags)
            speed = re.search(rf"^{system} epoch 1/1: loss.* ([\d,]+) words/s", result.log, re.MULTILINE)
            if speed:  # `ch-global` has no network of its own
                words_a_second = int(speed[1].replace(",", ""))
                result = result._replace(seconds=self._training_words / words_a_second)
            self.epochs[system, jobs] = result
        return self.epochs[system, jobs]

    @cached_property
    def _training_words(self):
        return sum(map(len, stream_treebank(self.train)))

    @cached_property
    def _model(self):
        for system in PAPER_SYSTEMS:
            self._epoch(system, jobs=2)
        return self.folder / "jobs-2"

    @cached_property
    def _supar_epoch(self):
        files = self.train, self._part(self.dev, every=10), self.folder / "supar"
        return self.peers.job("SuPar", "supar_train", SUPAR_SIZES, *files)

    @cached_property
    def _udpipe_model(self):
        path = self.folder / "model.udpipe"
        self.peers.job("UDPipe", "udpipe_train", self._part(self.train, every=12), path)
        return path

    def _part(self, path, every):
        part = self.folder / f"part-of-{path.name}"
        sentences = islice(stream_treebank(path), 0, None, every)
        part.write_text("".join(sentence.text() for sentence in sentences), "utf-8")
        return part

    # ======== Parsing

    @cached_property
    def _paper_parsing(self):
        """By contender, its best result on the test split with gold tags."""
        contenders = {
            system: partial(self._parsed, ours, "parse", system, self._model, "gold")
            for system in PAPER_SYSTEMS
        }
        if self._supar_epoch:
            model = self.folder / "supar"
            contenders["SuPar"] = partial(self._parsed, self.peers.job, "SuPar", "supar_parse", model)
        contenders["UDPipe"] = partial(self._parsed_by_udpipe, "gold")
        return in_turns(contenders, ROUNDS)

    def _parsed_by_udpipe(self, tags):
        return self._parsed(self.peers.job, "UDPipe", "udpipe_parse", self._udpipe_model, tags)

    def _parsed(self, start_job, *arguments):
        """Runs a job that parses the test split into a file. It must give each word a head."""
        destination = self.folder / "parsed.conllu"
        destination.unlink(missing_ok=True)
        result = start_job(*arguments, self.test, destination)
        if result:
            require_agreement(
                "the parsed and the given sentences", _lengths(destination), _lengths(self.test)
            )
        return result


def _lengths(path):
    return [len(sentence.heads()) for sentence in stream_treebank(path)]


def _running_text(path):
    """A treebank's text, with an empty line before each paragraph."""
    parts = []
    for comment in path.read_text("utf-8").splitlines():
        if comment.startswith("# newpar"):
            parts.append("\n\n")
        elif comment.startswith("# text = "):
            parts.append(comment.removeprefix("# text = ") + " ")
    return "".join(parts).lstrip()
