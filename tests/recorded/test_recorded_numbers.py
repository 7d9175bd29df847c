"""Numbers that were chosen by measurement, or that the manual states as limits. No definition fixes them."""

from importlib import import_module

import pytest
from recorded.compare import expect_recorded

CHOSEN = {
    "auditing.cases.shrinking": "MOST_TRIES SCORES_A_TRY",
    "auditing.kinds": "MOST_PLANTED_TREES",
    "auditing.kinds.future_rewards": "WHOLE_RUNS",
    "auditing.kinds.oracle": "WHOLE_RUNS",
    "auditing.running.diagnosis": "SHRINKING_SECONDS",
    "auditing.running.oracle_walk": "SAMPLED_GOLD_TREES",
    "auditing.targets.program": "LONGEST_REPLY",
    "auditing.truth.rounding": "PRECISIONS",
    "corpus.brackets": "MAX_DEPTH MAX_TOKENS",
    "corpus.text_files": "MAX_LINE_LENGTH",
    "display.errors_page": "MAX_DRAWN",
    "inference.batches": "BATCH_WORDS",
    "inference.raw_text": "LONGEST_SENTENCE",
    "inference.streaming": "CHUNK_LINES",
    "metrics.bootstrap": "RESAMPLES",
    "models.best.labels": "LABELLED_TOGETHER",
    "models.duan.pair_svm": "CHUNK",
    "models.duan.arc_check": "NEAR_MISS",
    "models.pretrained": "LOWEST_LAYER HIGHEST_LAYER MAX_WINDOW MAX_PIECES_OF_A_WORD BATCH_PIECES",
    "models.privacy": "COMMON_VECTORS",
    "models.tokenizer": "WINDOW MARGIN PIECES_TOGETHER",
    "recipes.controls": "WIDE _BONUSES _SHARES",
    "recipes.english": "TEACHER_EPOCHS ON_ALL_THE_TREES ON_THE_TREEBANK_ALONE",
    "recipes.report": "PAPERS_TIMES",
    "recipes.table_1": "ON_CTB",
    "recipes.teaching": "SENTENCES_IN_A_PART VECTOR_UNITS",
    "runtime.batching": "MAX_CELLS MOST_WASTE",
    "runtime.errors": "MAX_LINES MAX_MATRIX_WORDS MAX_TREES MAX_BEAM",
    "training.beta_search": "BETAS",
    "training.epoch": "EXPLORED_TOGETHER MOST_WORDS_IN_A_PART",
    "training.fine_tuning": "RATE",
    "training.loop": "STEPS_AN_EPOCH FEWEST_BATCH_WORDS MOST_BATCH_WORDS SHARD_WORDS",
    "training.plan": "CONTEXTUAL_UNITS",
    "training.pretraining": "SENTENCES_FOR_STATISTICS",
    "training.run": "MANY_CROSS",
    "training.svm": "TOLERANCE AVERAGED",
    "training.tokenizing": "MOST_KEPT",
}


@pytest.mark.parametrize("folder", sorted({module.split(".")[0] for module in CHOSEN}))
def test_the_chosen_numbers(folder):
    found = {}
    for module, names in CHOSEN.items():
        if module.startswith(folder):
            for name in names.split():
                found[f"{module}.{name}"] = repr(getattr(import_module(f"refparse.{module}"), name))
    expect_recorded("numbers", folder, found)
