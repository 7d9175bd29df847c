import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.models.vocabulary import Vocabulary
from refparse.models.zhou.stack_parser import StackParser


def test_branched_rows_agree_with_parsers_that_never_branched():
    rng, network = (
        np.random.default_rng(0),
        StackParser(word=3, tag=2, action=2, relation=2, lstm=4, hidden=5),
    )
    vocabulary = Vocabulary.of("abcdefg", "XY", [(0, "root"), (1, "a"), (1, "b")])
    weights = network.initial_weights(rng, vocabulary)
    sentences = [
        vocabulary.tokens(Analysis(words, ("XY" * 4)[: len(words)])) for words in ("abcdefg", "gab", "cdeab")
    ]

    def start(indices):
        inputs = vocabulary.inputs([sentences[i] for i in indices])
        return network.live(weights, inputs, vocabulary.actions)

    parser, pasts, only, compared = start(range(3)), [[0], [1], [2]], np.zeros(1, int), 0
    while (rows := parser.states.unfinished).size:
        parents = rng.choice(rows, 9)
        parser, pasts = parser.take(parents), [pasts[parent] for parent in parents]
        log_probabilities = parser.log_probabilities(np.arange(9))
        for (sentence, *actions), found in zip(pasts, log_probabilities):
            alone = start([sentence])
            for action in actions:
                alone.apply(only, np.array([action]))
            np.testing.assert_allclose(found, alone.log_probabilities(only)[0], atol=1e-5)
            compared += 1
        chosen = (log_probabilities + rng.gumbel(size=log_probabilities.shape)).argmax(axis=1)
        parser.apply(np.arange(9), chosen)
        pasts = [[*past, action] for past, action in zip(pasts, chosen)]
    assert compared > 50
