import random

import refparse


def test_a_word_that_was_never_seen_is_labelled_by_its_ending(tmp_path):
    rng = random.Random(0)
    trees = [
        f"go\tV\t0\troot\n{''.join(rng.choices('abcdefgh', k=8))}{ending}\tN\t1\t{label}\n\n"
        for ending, label in [("ban", "obl"), ("nak", "iobj")] * 20
    ]
    (tmp_path / "trees").write_text("".join(trees))
    parser = refparse.train_model(*[tmp_path / "trees"] * 2, tmp_path / "model", system="nivre", epochs=1)
    labels = [parser.parse(["go", word], ["V", "N"]).labels[1] for word in ("xyzban", "xyznak")]
    assert labels == ["obl", "iobj"]
