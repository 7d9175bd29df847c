from refparse.recipes import download


def test_the_command_asks_its_mirror_for_the_pinned_treebanks(monkeypatch, tmp_path):
    asked = []
    monkeypatch.setattr(download, "download_treebanks", lambda *arguments: asked.append(arguments))
    assert download.main([str(tmp_path), "--mirror", "a mirror"]) == 0
    ((treebanks, server, folder),) = asked
    assert {"en_ewt", "zh_gsd"} <= treebanks.keys()
    assert (server, folder) == ("a mirror", tmp_path)
