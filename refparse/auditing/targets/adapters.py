"""SuPar's, torch-struct's and SynJax's decoders as targets. They change the layout and nothing else.

Each takes a padded batch, and runs from its source, which is also what a saved test holds.
"""

import inspect
from typing import Any

import numpy as np

from refparse.auditing.settings import Settings
from refparse.runtime.errors import InputError


def supar(
    kind: str, dtype: str, multiroot: bool, projective: bool, scores: Any, lengths: Any, *more: int
) -> Any:
    import torch
    from supar.structs import DependencyCRF, MatrixTree

    if kind == "sample":  # it draws one tree for each row
        torch.manual_seed(more[1])
        scores, lengths = scores.repeat(more[0], axis=0), lengths.repeat(more[0])
    tensor = torch.tensor(scores.swapaxes(1, 2).copy(), dtype=getattr(torch, dtype))  # [., dependent, head]
    crf = (DependencyCRF if projective else MatrixTree)(tensor, torch.tensor(lengths), multiroot=multiroot)
    return {
        "best-tree": lambda: crf.argmax[:, 1:],
        "log-partition": lambda: crf.log_partition,
        "marginals": lambda: crf.marginals.transpose(1, 2),
        "entropy": lambda: crf.entropy,
        "k-best": lambda: crf.topk(*more)[:, 1:].transpose(1, 2),
        "sample": lambda: crf.sample().argmax(2)[None, :, 1:],
    }[kind]().tolist()


def torch_struct(
    kind: str, dtype: str, multiroot: bool, projective: bool, scores: Any, lengths: Any, *more: int
) -> Any:
    import torch
    from torch_struct import DependencyCRF, NonProjectiveDependencyCRF

    diagonal = np.eye(scores.shape[1] - 1, dtype=bool)  # which holds ROOT's arcs
    words = np.where(diagonal, scores[:, :1, 1:], scores[:, 1:, 1:])
    tensor = torch.tensor(words, dtype=getattr(torch, dtype), requires_grad=True).clone()
    structure = DependencyCRF if projective else NonProjectiveDependencyCRF
    crf = structure(tensor, torch.tensor(lengths), multiroot=multiroot)
    if kind in ("log-partition", "entropy"):
        return (crf.entropy if kind == "entropy" else crf.partition).tolist()
    if more:
        torch.manual_seed(more[-1])
        trees = (crf.topk(*more) if kind == "k-best" else crf.sample(more[:1])).transpose(0, 1)
    else:
        trees = crf.marginals if kind == "marginals" else crf.argmax
    arcs = np.array(trees.tolist())
    arcs = np.concatenate([arcs.diagonal(0, -2, -1)[..., None, :], np.where(diagonal, 0, arcs)], axis=-2)
    heads = np.where((arcs != 0).sum(axis=-2) == 1, arcs.argmax(axis=-2), -1)
    return np.pad(arcs, ((0, 0), (0, 0), (1, 0))) if kind == "marginals" else heads


def synjax(
    kind: str, dtype: str, multiroot: bool, projective: bool, scores: Any, lengths: Any, *more: int
) -> Any:
    import jax
    from synjax import SpanningTreeCRF

    jax.config.update("jax_enable_x64", dtype == "float64")
    options = {"directed": True, "projective": projective, "single_root_edge": not multiroot}
    crf = SpanningTreeCRF(jax.numpy.array(scores, dtype), lengths=jax.numpy.int32(lengths + 1), **options)
    if kind in ("log-partition", "marginals", "entropy"):
        return getattr(crf, kind.replace("-", "_"))().tolist()
    if kind == "best-tree":
        return crf.argmax().argmax(-2)[:, 1:].tolist()
    arcs = crf.top_k(*more)[0] if kind == "k-best" else crf.sample(jax.random.PRNGKey(more[1]), more[0])
    return arcs.argmax(-2)[:, :, 1:].swapaxes(0, 1).tolist()


def unpadded(decode: Any, kind: str, batched: bool, scores: Any, *more: int) -> Any:
    matrices = scores if batched else [scores]
    lengths = np.array([len(matrix) - 1 for matrix in matrices])
    padded = np.array([np.pad(matrix, (0, lengths.max() - n)) for matrix, n in zip(matrices, lengths)])
    answers = list(decode(padded, lengths, *more))
    if kind == "best-tree":
        answers = [heads[:n] for heads, n in zip(answers, lengths)]
    if kind == "marginals":
        answers = [np.array(matrix)[: n + 1, : n + 1] for matrix, n in zip(answers, lengths)]
    return answers if batched else answers[0]


_PROJECTIVE = ("log-partition", "marginals", "best-tree", "entropy", "sample", "k-best")
# Each adapter's function, and the kinds that its library has for non-projective trees.
ADAPTERS = {
    "supar": (supar, ("best-tree", "log-partition", "marginals", "entropy")),
    "torch-struct": (torch_struct, ("log-partition", "marginals")),
    "synjax": (synjax, ("best-tree", "log-partition", "marginals", "entropy", "sample")),
}


def source(name: str, settings: Settings) -> str:
    (adapter, non_projective), kind = ADAPTERS[name], settings.kind
    if kind not in (non_projective if settings.non_projective else _PROJECTIVE):
        raise InputError(f"{name} has no {'non-projective ' * settings.non_projective}{kind}")
    options = kind, settings.precision, settings.multi_root, not settings.non_projective
    text = "from functools import partial\nfrom typing import Any\n\nimport numpy as np\n"
    text += f"import {adapter.__name__}\n\n\n{inspect.getsource(adapter)}\n\n"
    text += f"target = partial({adapter.__name__}, *{options})\n"
    wrapped = f"target = partial(unpadded, target, {kind!r}, {settings.batched})\n"
    return text if settings.padded else f"{text}\n\n{inspect.getsource(unpadded)}\n\n{wrapped}"
