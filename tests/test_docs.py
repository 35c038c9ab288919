import re
import runpy
from pathlib import Path

import pytest

from slipstream.adaptation.settings import AdaptSettings
from slipstream.runs.config import AtariConfig, Config, GymConfig, RaceConfig, RobotConfig
from slipstream.runs.config_sources import presets
from slipstream.studies.settings import Study, Task, study_presets
from slipstream.transfer.methods import METHODS
from slipstream_sim.mujoco.robots import ROBOTS
from slipstream_sim.racing.conditions import GROUPS
from slipstream_sim.racing.rewards import FEATURES, TASKS

ROOT = Path(__file__).parents[1]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])


def test_every_name_that_users_type_is_documented():
    sections = [type(section) for _, section in Config() if hasattr(section, "model_dump")]
    models = (
        Config,
        RaceConfig,
        RobotConfig,
        AtariConfig,
        GymConfig,
        Study,
        Task,
        AdaptSettings,
        *sections,
    )
    keys = {key for model in models for key in model.model_fields}
    names = {*keys, *FEATURES, *TASKS, *GROUPS, *METHODS, *presets(), *study_presets()}
    names |= {name for robot in ROBOTS.values() for name in robot.features}
    text = "".join(page.read_text() for page in PAGES)
    assert {name for name in names if f"`{name}`" not in text} == set()


def test_the_reference_is_what_the_settings_generate():
    reference = runpy.run_path(ROOT / "docs" / "reference.py")
    assert reference["page"]() == reference["PAGE"].read_text(), "run python docs/reference.py"


def test_the_papers_code_is_where_its_page_says():
    places = re.findall(r"`(\w+/[\w/.]+)`", (ROOT / "docs" / "papers.md").read_text())
    roots = ROOT, ROOT / "agent" / "slipstream", ROOT / "sim_bridge"
    assert len(places) > 20
    assert [each for each in places if not any((root / each).exists() for root in roots)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                each.lower().translate({ord("`"): None, ord("'"): None}).replace(" ", "-")
                for each in headings
            ]
