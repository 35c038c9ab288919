import re
from pathlib import Path

import pytest

from slipstream.runs.config import Config, GymConfig, RaceConfig
from slipstream.runs.config_sources import presets
from slipstream_sim.racing.conditions import GROUPS
from slipstream_sim.racing.rewards import FEATURES, TASKS

ROOT = Path(__file__).parents[1]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])


def test_every_name_that_users_type_is_documented():
    sections = [type(section) for _, section in Config() if hasattr(section, "model_dump")]
    keys = {
        key for model in (Config, RaceConfig, GymConfig, *sections) for key in model.model_fields
    }
    text = "".join(page.read_text() for page in PAGES)
    assert {
        name for name in {*keys, *FEATURES, *TASKS, *GROUPS, *presets()} if f"`{name}`" not in text
    } == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [each.lower().replace("`", "").replace(" ", "-") for each in headings]
