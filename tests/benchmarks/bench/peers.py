"""The peers' timed jobs. Each decoder gets a tensor in its own layout, and converting is not timed."""

import os
import time
from functools import partial
from pathlib import Path

import numpy as np
from timing import least_seconds, read_scores, save_answer, serve


def supar_decode(kind, scores_path, answer_path, projective):
    import torch
    from supar.structs import DependencyCRF, MatrixTree

    padded, lengths = read_scores(scores_path)
    scores = torch.tensor(padded.swapaxes(1, 2).copy())
    words = torch.tensor(lengths)
    trees = DependencyCRF if projective else MatrixTree
    wanted = "marginals" if kind == "marginals" else "argmax"
    seconds, found = least_seconds(lambda: getattr(trees(scores, words, multiroot=False), wanted))

    found = found.detach().numpy()
    save_answer(answer_path, found.swapaxes(1, 2) if kind == "marginals" else found[:, 1:], lengths)
    return seconds


def torch_struct_decode(kind, scores_path, answer_path, projective):
    import torch
    from torch_struct import DependencyCRF

    assert projective
    padded, lengths = read_scores(scores_path)
    is_root_arc = np.eye(padded.shape[1] - 1, dtype=bool)  # torch-struct keeps those on the diagonal
    scores = torch.tensor(np.where(is_root_arc, padded[:, :1, 1:], padded[:, 1:, 1:]), requires_grad=True)
    words = torch.tensor(lengths)
    wanted = "marginals" if kind == "marginals" else "argmax"
    seconds, found = least_seconds(
        lambda: getattr(DependencyCRF(scores.clone(), words, multiroot=False), wanted)
    )

    found = found.detach().numpy()
    arcs = np.zeros_like(padded)
    arcs[:, 0, 1:] = found[:, is_root_arc]
    arcs[:, 1:, 1:] = np.where(is_root_arc, 0, found)
    save_answer(answer_path, arcs if kind == "marginals" else arcs[:, :, 1:].argmax(axis=1), lengths)
    return seconds


def _supar_parser():
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # it loads the pickle that it has just saved
    from supar import CRFDependencyParser

    return CRFDependencyParser


def supar_train(sizes, train, dev, model):
    """The seconds of one epoch's steps, without reading, dev scores or saving."""
    settings = {"path": model, "train": train, "dev": dev, "test": dev, "build": True, "checkpoint": False}
    settings |= {"encoder": "lstm", "feat": ["tag"], "embed": None, "unk": "unk", "n_rel_mlp": 100, **sizes}
    settings |= {"lr": 2e-3, "mu": 0.9, "nu": 0.9, "eps": 1e-12, "weight_decay": 0}
    settings |= {"decay": 0.75, "decay_steps": 1000, "batch_size": 1000, "epochs": 1, "verbose": False}
    settings |= {"punct": True, "tree": True, "proj": True, "mbr": True, "partial": False}
    parser = _supar_parser().build(**settings)
    epoch = parser._train
    seconds = []

    def timed_epoch(loader):
        started = time.perf_counter()
        epoch(loader)
        seconds.append(time.perf_counter() - started)

    parser._train = timed_epoch
    parser.train(**settings)
    return seconds[0]


def supar_parse(model, source, destination):
    parser = _supar_parser().load(model)
    predict = partial(parser.predict, source, destination, tree=True, proj=True, verbose=False)
    seconds, _ = least_seconds(predict, repeats=1)
    return seconds


def udpipe_train(train, model):
    """One pass, since its speed does not depend on how well it has learned."""
    from ufal import udpipe

    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText(Path(train).read_text("utf-8"))
    sentences = udpipe.Sentences()
    sentence = udpipe.Sentence()
    while reader.nextSentence(sentence):
        sentences.push_back(sentence)  # which copies it

    tagger = "iterations=1;use_xpostag=0;provide_xpostag=0"  # it learns UPOS, FEATS and lemmas, as ours does
    parser = "iterations=1;structured_interval=0;embedding_feats=0;use_gold_tags=1"
    started = time.perf_counter()
    trained = udpipe.Trainer.train(
        "morphodita_parsito", sentences, udpipe.Sentences(), "none", tagger, parser
    )
    Path(model).write_bytes(trained)
    return time.perf_counter() - started


def udpipe_parse(model, tags, source, destination):
    from ufal import udpipe

    loaded = udpipe.Model.load(model)
    tagger = udpipe.Pipeline.NONE if tags == "gold" else udpipe.Pipeline.DEFAULT
    pipeline = udpipe.Pipeline(loaded, "conllu", tagger, udpipe.Pipeline.DEFAULT, "conllu")

    def work():
        parsed = pipeline.process(Path(source).read_text("utf-8"))
        Path(destination).write_text(parsed, "utf-8")

    seconds, _ = least_seconds(work, repeats=1)
    return seconds


def spacy_parse(source):
    """From raw text to tags, lemmas and trees. refparse finds no entities, so neither does spaCy."""
    import en_core_web_sm

    pipeline = en_core_web_sm.load(exclude=["ner"])
    paragraphs = Path(source).read_text("utf-8").split("\n\n")
    seconds, _ = least_seconds(lambda: list(pipeline.pipe(paragraphs)), repeats=1)
    return seconds


if __name__ == "__main__":
    serve(
        supar_decode, torch_struct_decode, supar_train, supar_parse, udpipe_train, udpipe_parse, spacy_parse
    )
