import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "grammar.md"


def test_the_navigation_menu_example_runs():
    blocks = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    names = {}
    exec("\n".join(blocks), names)
    assert len(names["result"].trees) == 3
