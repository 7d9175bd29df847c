"""Traces: a parse written down step by step, so that a port of a model can be compared with it.

`format` writes and reads them, `replay` compares one sentence, and `audit` goes through a whole file.
"""
