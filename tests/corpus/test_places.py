from refparse.training.treebank import Treebank


def test_each_sentence_knows_its_first_line(tmp_path):
    row = "1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n"
    (tmp_path / "trees.conllu").write_text(f"{row}\n\n# text = Go\n{row}\n")
    sentences = Treebank.read(tmp_path / "trees.conllu", "upos").sentences
    assert [sentence.first_line for sentence in sentences] == [1, 4]
