import pytest

from refparse.auditing.settings import Settings
from refparse.runtime.errors import MAX_WORDS, InputError


@pytest.mark.parametrize(
    ("name", "least", "refused"),
    [("max_length", 1, [0, MAX_WORDS + 1, 2.5]), ("seed", 0, [-1, 0.5]), ("budget", 0.5, [0, "1"])],
)
def test_a_number_is_refused_just_past_its_limits(name, least, refused):
    assert getattr(Settings("best-tree", **{name: least}), name) == least
    for value in refused:
        with pytest.raises(InputError, match=name.replace("_", "-")):
            Settings("best-tree", **{name: value})
