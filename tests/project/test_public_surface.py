"""What a program may rely on: the names that the manual shows.

A program that follows a release's manual keeps working. So a change to these lists must be a gain to users,
and anything that it breaks needs an upgrade step in CHANGELOG.md.
"""

import inspect
import pkgutil
import re
from importlib import import_module

import pytest

import refparse
from refparse.__main__ import COMMANDS

TREE_SET = "required=(), forbidden=(), single_root=True"
SIGNATURES = {
    **dict.fromkeys(
        [
            "best_tree",
            "log_partition",
            "marginals",
            "entropy",
            "batch.best_trees",
            "batch.log_partitions",
            "batch.marginals",
        ],
        f"scores, *, {TREE_SET}, projective=True",
    ),
    "k_best_trees": f"scores, k, *, {TREE_SET}, projective=True",
    "sample_trees": f"scores, count, *, seed=None, {TREE_SET}, projective=True",
    "future_rewards": "scores, actions, *, single_root=True, reward='max'",
    "rerank": "scores, policy, *, beta, reading='log', single_root=True",
    "batch.FutureRewards": "matrices, *, single_root=True, reward='max'",
    "Parser.scores": "self, words, tags=None",
    "load": "directory=None, *, system=None, encoder=None",
    "Parser.parse": "self, words, tags=None, *, heads=None",
    "Parser.parse_many": "self, sentences, tags=None, *, heads=None",
    "Parser.parse_text": "self, text",
    "Parser.k_best": "self, words, k, tags=None, *, heads=None",
    "train_model": "train, dev, model, **options",
    "evaluate_files": "gold, predicted, *, punct='keep', columns=None, gold_columns=None, "
    "predicted_columns=None",
    "auditing.check": "kind, target, **flags",
    **dict.fromkeys([f"{command}.main" for command in [*COMMANDS, "__main__"]], "argv=None"),
}
TUPLES = {
    "Tree": "heads score",
    "AttachmentScores": "uas las da ra cm sentences words_scored words_left_out",
}
OTHER_NAMES = {"ACTIONS", "InputError", "NoTreeError", "Parse", "Parser", "auditing", "batch"}
SYSTEM = "--system{scorer,base,ch,base-global,ch-global,yamada,nivre,n-phase}"
PARSING = f"--model {SYSTEM} --beta --reading{{raw,softmax,log,log-sum}} --split-punctuation --raw"
PARSING += " -o --output --encoder"
FLAGS = {
    "train": f"--train --dev --model {SYSTEM} --preset{{paper,best}} --epochs --seed --jobs "
    "--tags{gold,predicted} --tag-column{upos,xpos} --embeddings --punct{keep,ptb,ctb,unicode} --multi-root "
    "--non-projective --encoder --from --columns --arc-check --no-spaces --resume --overwrite",
    "parse": f"{PARSING} --columns --plain --offsets "
    "--text --tags{gold,predicted} --keep-heads --confidence --k-best --beam --jobs "
    "--engine{cubic,literal,printed-theorem,printed-eq8} "
    "--search{greedy,pacm,papm} --trace --layers --no-arc-check",
    "explain": f"{PARSING} --html --with-tags",
    "evaluate": "--columns --gold-columns --predicted-columns "
    "--punct{keep,ptb,ctb,unicode} --punct-tags --details --compare --allow-cycles --json "
    "--labels{universal,whole} --html",
    "convert": "--rules --encoding",
    "verify": "--max-length --claim --details --json --jobs",
    "audit": "--json --pytest --program --export --judge --multi-root --non-projective --batched "
    "--padded --moves{arc-eager,arc-hybrid,arc-standard} --root{first,last} "
    "--precision{bfloat16,float16,float32,float64} --reward{max,log-sum} "
    "--weights --linear --log-marginals --strict-no-tree "
    "--unsupported --max-length --seed --budget --timeout --model --transposed --data --tolerance",
}


def test_no_other_name_is_public():
    modules = [import_module(f"refparse.{each.name}") for each in pkgutil.iter_modules(refparse.__path__)]
    public = {
        f"{m.__name__}.{name}".removeprefix("refparse.")
        for m in [refparse, *modules]
        for name in getattr(m, "__all__", ())
    }
    public |= {f"Parser.{name}" for name in dir(refparse.Parser) if not name.startswith("_")}
    assert public == {*SIGNATURES, *TUPLES, *OTHER_NAMES}


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_function_keeps_its_arguments(name):
    parameters = inspect.signature(pkgutil.resolve_name(f"refparse.{name}")).parameters.values()
    untyped = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    assert str(untyped) == f"({SIGNATURES[name]})"


def test_the_results_keep_their_fields():
    assert {name: " ".join(getattr(refparse, name)._fields) for name in TUPLES} == TUPLES
    assert {"words", "tags", "confidences", "probability"} <= set(refparse.Parse.__annotations__)
    assert issubclass(refparse.InputError, ValueError) and issubclass(refparse.NoTreeError, ValueError)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_keeps_its_flags_and_shows_an_example(name, capsys):
    with pytest.raises(SystemExit):
        import_module(f"refparse.{name}").main(["--help"])
    options, example = capsys.readouterr().out.split("\noptions:\n")[1].split("\nexample:\n")
    heads = " ".join(re.findall(r"^  (-.*?)(?:  |$)", options, re.MULTILINE)).replace(" {", "{")
    assert set(re.findall(r"(?<!\S)-[\w-]+(?:\{.*?\})?", heads)) == {"-h", "--help", *FLAGS[name].split()}
    assert f"refparse {name}" in example
