from pracrepair.system.home import write_whole


def test_a_new_file_is_private_unless_asked_and_a_replaced_one_keeps_its_own(tmp_path):
    usual, ours = tmp_path / "usual", tmp_path / "ours"
    usual.touch()
    write_whole(tmp_path / "private", "one")
    write_whole(ours, "one", mode=0o666)
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600
    assert ours.stat().st_mode == usual.stat().st_mode
    ours.chmod(0o400)
    write_whole(ours, "two")
    assert (ours.read_text(), ours.stat().st_mode & 0o777) == ("two", 0o400)
    assert set(tmp_path.iterdir()) == {usual, ours, tmp_path / "private"}
