"""SuPar's, torch-struct's and SynJax's decoders as targets. They change the layout and nothing else.

Each takes a padded batch, and runs from its source, which is also what a saved test holds.
`more` are the kind's further arguments: k, or the count and the seed.
"""

import inspect
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from refparse.auditing.settings import Settings
from refparse.runtime.errors import InputError


def supar(
    kind: str, dtype: str, multiroot: bool, projective: bool, scores: Any, lengths: Any, *more: int
) -> Any:
    import torch
    from supar.structs import DependencyCRF, MatrixTree

    if kind == "sample":  # it draws one tree for each row of the batch
        count, seed = more
        torch.manual_seed(seed)
        scores = scores.repeat(count, axis=0)
        lengths = lengths.repeat(count)
    tensor = torch.tensor(scores.swapaxes(1, 2).copy(), dtype=getattr(torch, dtype))  # [., dependent, head]
    structure = DependencyCRF if projective else MatrixTree
    crf = structure(tensor, torch.tensor(lengths), multiroot=multiroot)
    if kind == "best-tree":
        return crf.argmax[:, 1:].tolist()
    if kind == "marginals":
        return crf.marginals.transpose(1, 2).tolist()
    if kind == "k-best":
        return crf.topk(*more)[:, 1:].transpose(1, 2).tolist()
    if kind == "sample":
        return crf.sample().argmax(2)[None, :, 1:].tolist()
    return (crf.entropy if kind == "entropy" else crf.log_partition).tolist()


def torch_struct(
    kind: str, dtype: str, multiroot: bool, projective: bool, scores: Any, lengths: Any, *more: int
) -> Any:
    import torch
    from torch_struct import DependencyCRF, NonProjectiveDependencyCRF

    # Its matrices have no row or column for ROOT, whose arcs are on the diagonal.
    diagonal = np.eye(scores.shape[1] - 1, dtype=bool)
    potentials = np.where(diagonal, scores[:, :1, 1:], scores[:, 1:, 1:])
    tensor = torch.tensor(potentials, dtype=getattr(torch, dtype), requires_grad=True).clone()
    structure = DependencyCRF if projective else NonProjectiveDependencyCRF
    crf = structure(tensor, torch.tensor(lengths), multiroot=multiroot)

    def with_row_for_root(theirs: Any) -> Any:  # [..., head, dependent - 1]
        theirs = np.array(theirs.tolist())
        from_root = theirs.diagonal(0, -2, -1)[..., None, :]
        return np.concatenate([from_root, np.where(diagonal, 0, theirs)], axis=-2)

    def heads_of(trees: Any) -> Any:  # -1 for a word that has no head, or several
        arcs = with_row_for_root(trees)
        return np.where((arcs != 0).sum(axis=-2) == 1, arcs.argmax(axis=-2), -1)

    if kind == "best-tree":
        return heads_of(crf.argmax)
    if kind == "marginals":
        return np.pad(with_row_for_root(crf.marginals), ((0, 0), (0, 0), (1, 0)))
    if kind == "k-best":
        return heads_of(crf.topk(*more).transpose(0, 1))
    if kind == "sample":
        count, seed = more
        torch.manual_seed(seed)
        return heads_of(crf.sample((count,)).transpose(0, 1))
    return (crf.entropy if kind == "entropy" else crf.partition).tolist()


def synjax(
    kind: str, dtype: str, multiroot: bool, projective: bool, scores: Any, lengths: Any, *more: int
) -> Any:
    import jax

    jax.config.update("jax_enable_x64", dtype == "float64")
    size = more[0] if more else None  # k, or the count of samples
    seed = more[1] if kind == "sample" else 0
    decode = compiled_synjax(kind, multiroot, projective, size)
    nodes = jax.numpy.int32(lengths + 1)  # its lengths count ROOT
    return decode(jax.numpy.array(scores, dtype), nodes, seed).tolist()


@cache
def compiled_synjax(kind: str, multiroot: bool, projective: bool, size: int | None) -> Any:
    """Without `jit`, JAX would compile SynJax's loops again for every call."""
    import jax
    import jaxtyping
    from synjax import SpanningTreeCRF

    jaxtyping.config.update("jaxtyping_disable", True)  # its recent releases reject SynJax's own annotations

    def decode(scores: Any, nodes: Any, seed: Any) -> Any:
        crf = SpanningTreeCRF(
            scores, lengths=nodes, directed=True, projective=projective, single_root_edge=not multiroot
        )
        if kind in ("log-partition", "marginals", "entropy"):
            return getattr(crf, kind.replace("-", "_"))()
        if kind == "best-tree":
            return crf.argmax().argmax(-2)[:, 1:]
        arcs = crf.top_k(size)[0] if kind == "k-best" else crf.sample(jax.random.PRNGKey(seed), size)
        return arcs.argmax(-2)[:, :, 1:].swapaxes(0, 1)  # from [tree, sentence, head, dependent]

    return jax.jit(decode)


def unpadded(decode: Any, kind: str, batched: bool, scores: Any, *more: int) -> Any:
    """Calls an adapter with one matrix, or with a list of them."""
    matrices = scores if batched else [scores]
    lengths = np.array([len(matrix) - 1 for matrix in matrices])
    padded = np.array([np.pad(matrix, (0, lengths.max() - n)) for matrix, n in zip(matrices, lengths)])
    answers = list(decode(padded, lengths, *more))
    if kind == "best-tree":
        answers = [heads[:n] for heads, n in zip(answers, lengths)]
    if kind == "marginals":
        answers = [np.array(matrix)[: n + 1, : n + 1] for matrix, n in zip(answers, lengths)]
    return answers if batched else answers[0]


class Adapter(NamedTuple):
    functions: list[Any]  # the adapter, whose name is its library's module, and then its helpers
    non_projective_kinds: tuple[str, ...]  # those that its library has


PROJECTIVE_KINDS = ("log-partition", "marginals", "best-tree", "entropy", "sample", "k-best")
ADAPTERS = {
    "supar": Adapter([supar], ("best-tree", "log-partition", "marginals", "entropy")),
    "torch-struct": Adapter([torch_struct], ("log-partition", "marginals")),
    "synjax": Adapter(
        [synjax, compiled_synjax], ("best-tree", "log-partition", "marginals", "entropy", "sample")
    ),
}
_IMPORTS = """\
from functools import cache, partial
from typing import Any

import numpy as np
import {library}  # so that a library that is missing is no fault of a call
"""


def source(name: str, settings: Settings) -> str:
    """Python that defines `target`."""
    adapter = ADAPTERS[name]
    kind = settings.kind
    if kind not in PROJECTIVE_KINDS:
        raise InputError(f"{name} has no {kind}")
    if settings.non_projective and kind not in adapter.non_projective_kinds:
        raise InputError(f"{name} has no non-projective {kind}")
    library = adapter.functions[0].__name__
    options = (kind, settings.precision, settings.multi_root, not settings.non_projective)
    parts = [_IMPORTS.format(library=library), *map(inspect.getsource, adapter.functions)]
    parts.append(f"target = partial({library}, *{options})\n")
    if not settings.padded:
        parts.append(inspect.getsource(unpadded))
        parts.append(f"target = partial(unpadded, target, {kind!r}, {settings.batched})\n")
    return "\n\n".join(parts)
