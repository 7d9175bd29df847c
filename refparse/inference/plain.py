"""`parse --plain`: the trees come from `refparse.plain`. Zhou et al.'s file reads the model for itself."""

import copy
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from refparse.corpus.sentences import Analysis
from refparse.inference.pipeline import Pipeline, tagged
from refparse.models.duan.labeller import labelled
from refparse.models.duan.window_parser import Configuration
from refparse.models.network import Batch
from refparse.models.systems import SCORER, is_reranked, is_svm
from refparse.plain import duan, zhou
from refparse.runtime.errors import InputError

MAX_WORDS = 200  # Algorithm 3 takes n⁴ steps of Python


class PlainPipeline(Pipeline):
    @cached_property
    def _model(self) -> dict[str, Any]:
        chosen = {"system": self.system, "mixings": {self.system: self.search.mixing._asdict()}}
        return zhou.load(str(self.model.directory)) | chosen

    def parse_batch(self, sentences: Sequence[Analysis]) -> list[Analysis]:
        if len((longest := max(sentences, key=lambda each: len(each.words))).words) > MAX_WORDS:
            raise InputError(f"{longest.place}: this sentence is past --plain's limit of {MAX_WORDS} words")
        batch = self.model.batch(tagged(self.model, sentences), self.parser.network)
        if is_svm(self.system):
            return self.finished(batch, labelled(batch, self._svm_trees(batch._replace(search=self.search))))
        parse = partial(zhou.parse, self._model) if self.search.method == "greedy" else self._zhou_beam
        trees = ((each, parse(each.words, each.tags)) for each in batch.sentences)
        return self.finished(batch, [each._replace(heads=tree[0], labels=tree[1]) for each, tree in trees])

    def _end(self, options: Any, start: Any) -> Any:
        search = duan.ActionSearch(options, self.search.beam, self.search.mixing.beta)
        return getattr(search, self.search.method)(start)

    def _svm_trees(self, batch: Batch) -> list[list[int]]:
        svm, weights, _ = batch.networks[self.system]
        check = svm.arc_check(batch)

        def options(start: Configuration, node: tuple[Any, bool]) -> list[duan.Option]:
            state, follows_an_arc = node
            found, paid = duan.options(svm.classifier(weights, start), state), 0.0
            if check and follows_an_arc and found:
                paid = float(check([start.moved_to(state).features()])[0])
            return [duan.Option((after, is_arc), log_p + paid, is_arc) for after, log_p, is_arc, _ in found]

        ends = (self._end(partial(options, at), (at.state, False)) for at in svm.start(batch.inputs))
        return [state.tree() for state, _ in ends]

    def _zhou_beam(self, words: Sequence[str], tags: Sequence[str]) -> tuple[list[int], list[str]]:
        networks, (reading, beta) = self._model["networks"], self.search.mixing
        net = networks[self.system.removesuffix("-global")]
        f = zhou.arc_scores(networks[SCORER], words, tags) if is_reranked(self.system) else None
        total: zhou.Total = zhou.log_sum_exp if reading == "log-sum" and beta > 0 else max

        def options(node: tuple[zhou.TransitionParser, dict[int, Any]]) -> list[duan.Option]:
            (parser, labels), found = node, []
            if not (state := parser.state).buffer:
                return []
            log_prob = parser.log_prob()
            rewards = zhou.future_rewards(state, f, net["single_root"], total) if f else {}
            for move in sorted({move for move, _ in log_prob}):  # each carries its likeliest label
                action = max((each for each in log_prob if each[0] == move), key=log_prob.__getitem__)
                (after := copy.deepcopy(parser, {id(net): net})).apply(*action)
                new = {word: action[1] for _, word in after.state.arcs - state.arcs}
                reward = rewards.get(move, 0)
                found.append(duan.Option((after, labels | new), log_prob[action], bool(new), reward))
            return found

        parser, labels = self._end(options, (zhou.TransitionParser(net, words, tags), {}))
        return list(parser.state.heads[1:]), [labels[word] for word in sorted(labels)]
