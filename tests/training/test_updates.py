import pytest
from refparse.bundle.verify.claims.updates import expect_plain_training


@pytest.mark.parametrize(("sentences", "steps"), [(600, 200), (2100, 210)])
def test_a_larger_treebank_has_larger_batches_up_to_a_limit(sentences, steps):
    assert expect_plain_training(sentences, 100, [50.0]) == steps
