import json

from bioner_tf.cli.main import main

GOLD = "1|t|STAT5 in human monocytes\n1|a|B cells make IL-2.\n1\t38\t42\tIL-2\tprotein\t-\n"


def overall(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)["overall"]


def test_evaluate_agrees_with_scoring_the_tagged_file(tmp_path, capsys):
    gold, tagged = tmp_path / "gold.pubtator", tmp_path / "tagged.pubtator"
    gold.write_text(GOLD + "1\t25\t26\tB\tunknown\t-\n1\t0\t5\tother\tprotein\t-\n")
    scores = overall(capsys, "evaluate", gold)
    assert (scores["gold"], scores["exact"]) == (3, 1)
    assert main(["tag", str(gold), "--output", str(tagged)]) == 0
    assert overall(capsys, "score", gold, tagged) == scores
    assert "monocytes B" not in tagged.read_text()
