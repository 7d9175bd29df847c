from xml.etree import ElementTree

from refparse.display.tree_picture import node_edges, tree_svg


def test_each_word_stands_in_the_middle_of_its_own_room():
    words, tags, labels = ["Dogs", "bark", "incessantly"], ["N", "V", "A"], ["nsubj", "root", "advmod"]
    picture = ElementTree.fromstring(tree_svg(words, tags, [2, 0, 2], labels))
    places = {text.text: float(text.get("x")) for text in picture.findall(".//{*}text")}
    edges = node_edges(words, tags, labels)
    for word, left, right in zip(["ROOT", *words], edges, edges[1:]):
        assert abs(places[word] - (left + right) / 2) <= 0.5
