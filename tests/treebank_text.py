"""Writes small treebanks for tests. A sentence is a list of (form, coarse tag, fine tag, head, label)."""


def conllu(*sentences):
    return "".join(
        "".join(
            f"{number}\t{form}\t_\t{upos}\t{xpos}\t_\t{head}\t{label}\t_\t_\n"
            for number, (form, upos, xpos, head, label) in enumerate(sentence, 1)
        )
        + "\n"
        for sentence in sentences
    )


def malt(*sentences):
    return "".join(
        "".join(f"{form}\t{xpos}\t{head}\t{label}\n" for form, _, xpos, head, label in sentence) + "\n"
        for sentence in sentences
    )


def with_heads(sentence, heads):
    return [(*word[:3], head, word[4]) for word, head in zip(sentence, heads, strict=True)]


def saved(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path
