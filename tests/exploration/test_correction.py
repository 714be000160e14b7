import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "exploring.md"


@pytest.mark.correction
def test_the_docs_example_shows_combat_and_harmony_removing_the_batch(capsys):
    section = PAGE.read_text(encoding="utf-8").split("## After a batch is found")[1]
    code, shown = re.findall(r"```(?:python|text)\n(.*?)```", section, re.DOTALL)[:2]
    exec(code, {})
    found, documented = (
        {name: float(share) for name, share in re.findall(r"^(\w[\w ,]*?) +([\d.]+)%", text, re.MULTILINE)}
        for text in (capsys.readouterr().out, shown)
    )
    assert len(found) == 4
    assert found == pytest.approx(documented, abs=1)
    assert found["ComBat"] < found["Before"] / 10
    assert found["Harmony"] < found["Before, 10 components"] / 3
