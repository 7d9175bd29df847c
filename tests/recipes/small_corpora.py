"""Tiny corpora laid out as the LDC's. The sentences are made up for these tests, and model-labelled."""

from itertools import islice, product

ENGLISH = (
    ["(DT The) (NN cook)", "(NNP Mira)", "(DT A) (JJ tired) (NN clerk)"],
    ["(VBD found)", "(VBD sold)", "(VBD painted)"],
    ["(DT the) (NN boat)", "(CD two) (NNS chairs)", "(# #) (CD 5)"],
    ["", "(PP-LOC (IN in) (NP (NN town)))", "(NP-TMP (NN today))", "(ADVP (-NONE- *T*-1))"],
)
CHINESE = (
    ["(PN 我们)", "(NR-SHORT 小林)", "(ADJP (JJ 新)) (NP (NN 老师))"],
    ["", "(ADVP (AD 已经))", "(PP-LOC (P 在) (NP (NN 学校)))", "(NP-TMP (-NONE-1 *T*))"],
    ["(VV 买) (AS 了)", "(VV 看见)", "(VV 修理)"],
    ["(NN 自行车)", "(QP (CD 三) (CLP (M 把))) (NP (NN 椅子))", "(DNP (NP (PN 他)) (DEG 的)) (NP (NN 船))"],
)


def _trees(template, choices, start, count):
    return [template.format(*parts) for parts in islice(product(*choices), start, 7 * count, 7)]


def write_ptb(folder):
    template = "( (S\n    (NP-SBJ {})\n    (VP {} (NP {}) {})\n    (. .) ))\n"
    for start, (number, count) in enumerate({"0001": 1, "0200": 6, "2199": 6, "2200": 3, "2301": 4}.items()):
        path = folder / f"parsed/mrg/wsj/{number[:2]}/wsj_{number}.mrg"
        path.parent.mkdir(parents=True)
        path.write_text("".join(_trees(template, ENGLISH, start, count)))
    return folder


def write_ctb(folder):
    template = "( (IP (NP-SBJ {})\n      (VP {} (VP {} (NP-OBJ {})))\n      (PU 。)) )"
    (folder / "data/bracketed").mkdir(parents=True)
    for start, (number, count) in enumerate({1: 12, 816: 3, 886: 3, 1001: 12, 1137: 2, 1151: 2}.items()):
        trees = [*_trees(template, CHINESE, start, count), "", "(VV 完)"]
        body = "".join(f"<S ID={index}>\n{tree}\n</S>\n" for index, tree in enumerate(trees))
        text = f"<DOC>\n<DOCID>试验{number}</DOCID>\n<TEXT>\n<P>\n{body}</P>\n</TEXT>\n</DOC>\n"
        (folder / f"data/bracketed/chtb_{number:03}.fid").write_bytes(text.encode("gb18030"))
    return folder
