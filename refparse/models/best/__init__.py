"""The `best` preset's networks: the paper's method, with more accurate networks than the paper's."""
