"""The benchmarks on random scores, which need no treebank. Each public method yields one table."""

import math

import numpy as np
from contest import HEADING, heading, line, ours, require_agreement, row

# Each batch, as the lengths of its sentences.
BATCHES = {
    "128 × 25 words": [25] * 128,
    "128 × 50 words": [50] * 128,
    "128 × 5 to 50 words": np.random.default_rng(0).integers(5, 51, 128).tolist(),
    "1 × 25 words": [25],
}
# Each peer's job, and whether its trees are projective.
RIVALS = [
    ("SuPar", "supar_decode", True),
    ("torch-struct", "torch_struct_decode", True),
    ("SuPar", "supar_decode", False),
]
GROWTH_LENGTHS = (25, 50, 100, 200)


class Decoding:
    def __init__(self, peers, folder):
        self.peers = peers
        self.scores = folder / "scores.npz"  # what the next job reads
        self.answer = folder / "answer.npy"  # what the last job found
        self.files = self.scores, self.answer

    def _draw_scores(self, lengths):
        nodes = max(lengths) + 1
        padded = np.random.default_rng(nodes).standard_normal((len(lengths), nodes, nodes), np.float32)
        np.savez(self.scores, padded=padded, lengths=lengths)

    def decoders(self):
        yield HEADING
        for kind in ("best trees", "marginals"):
            for batch, lengths in BATCHES.items():
                self._draw_scores(lengths)
                yield from self._decoded(kind, batch)

    def _decoded(self, kind, batch):
        results = {}
        answers = {}
        for projective in (True, False):
            results[projective] = ours("decode", kind, *self.files, projective)
            answers[projective] = np.load(self.answer)
        for peer, job, projective in RIVALS:
            work = kind if projective else f"non-projective {kind}"
            theirs = self.peers.job(peer, job, kind, *self.files, projective)
            if theirs:
                require_agreement(f"our and {peer}'s {work}", answers[projective], np.load(self.answer))
            yield row(f"{work}, {batch}", peer, results[projective], theirs)

    def rewards(self):
        yield HEADING
        self._draw_scores([40] * 32)
        cubic, literal = self._both("rewards", "cubic", "literal")
        yield row("O(n³) rewards, 32 × 40 words", "Algorithm 2", cubic, literal)
        self._draw_scores([40] * 2)
        stepwise, afresh = self._both("follow", "stepwise", "afresh")
        yield row("`FutureRewards`, 2 × 40 words", "`future_rewards` at each step", stepwise, afresh)

    def _both(self, job, fast_way, slow_way):
        fast = ours(job, fast_way, *self.files)
        expected = np.load(self.answer)
        slow = ours(job, slow_way, *self.files)
        require_agreement(f"the {fast_way} and the {slow_way} rewards", expected, np.load(self.answer))
        return fast, slow

    def growth(self):
        yield heading("ms a sentence", *(f"{words} words" for words in GROWTH_LENGTHS), "last power of n")
        jobs = {
            "best trees": ("decode", "best trees"),
            "marginals": ("decode", "marginals"),
            "O(n³) rewards": ("rewards", "cubic"),
        }
        sentences = 32
        for work, job in jobs.items():
            times = []
            for words in GROWTH_LENGTHS:
                self._draw_scores([words] * sentences)
                times.append(1000 * ours(*job, *self.files).seconds / sentences)
            power = math.log2(times[-1] / times[-2])
            yield line(work, *(f"{each:.3g}" for each in times), f"{power:.1f}")
