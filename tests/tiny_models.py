"""The models of earlier releases, which never change and are small enough to load in any test."""

from pathlib import Path

STORED = Path(__file__).with_name("stored")
PAPER = STORED / "format-1" / "model"  # with every system
BEST = STORED / "format-3" / "model"  # whose networks learn tags
TREES = STORED / "trees.conllu"  # on which both were trained
