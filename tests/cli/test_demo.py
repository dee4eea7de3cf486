import re

import pytest


@pytest.mark.slow
def test_the_demo_searches_names_and_checks_the_c(locutor, need, tmp_path, monkeypatch):
    need("cc")
    monkeypatch.chdir(tmp_path)
    code, lines, progress = locutor("demo")
    assert code == 0
    assert {"selection", "weighting", "codebook"} <= {line.partition(" ")[0] for line in progress}
    named = re.findall(r"test/(?!guest)(\S+)/1\.wav: (\w+)", "\n".join(lines))
    assert len(named) == 8
    assert all(spoke == said for spoke, said in named)
    assert "... and 9 more. Every answer and score equals Python's." in lines
    assert not any(tmp_path.iterdir())
