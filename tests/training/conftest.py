import pytest
from stored.tiny_presets import tiny

from refparse import train as train_command
from refparse.models.presets import PRESETS


@pytest.fixture
def train(small_treebank, tmp_path, monkeypatch):
    """Runs `refparse train` in `tmp_path`, for one epoch of tiny networks. Returns its exit status."""
    for name, preset in list(PRESETS.items()):
        monkeypatch.setitem(PRESETS, name, tiny(preset))
    monkeypatch.chdir(tmp_path)
    _, _, _, trees = small_treebank

    def run(*flags):
        usual = ["--train", small_treebank[1], "--dev", trees, "--epochs=1", "--jobs=1"]
        return train_command.main([*usual, *map(str, flags)])

    return run
