import pytest

from slipstream import InputError
from slipstream.runs.config_sources import build_config, parse_overrides

TEXT = "base: time_trial\nenv:\n  track: tracks/home.csv\nppo:\n  learning_rate: 1e-4\n"


def build(source, *words):
    return build_config(source, parse_overrides(words))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_builds_on_a_preset_and_its_paths_start_at_the_file(tmp_path, encoding, newline):
    (file := tmp_path / "mine.yaml").write_text(TEXT, encoding, newline=newline)
    config = build(file)
    assert (config.name, config.ppo.learning_rate) == ("mine", 0.0001)
    assert config.env.track == [str(tmp_path / "tracks" / "home.csv")]
    assert config.network == build("time_trial").network


def test_one_weight_can_be_changed_or_the_whole_reward_replaced():
    weights = build("time_trial").env.reward
    assert build("time_trial", "env.reward.progress=3").env.reward == weights | {"progress": 3}
    assert build("time_trial", "env.reward={progress: 3}").env.reward == {"progress": 3}


def test_training_is_randomised_by_default():
    assert set(build("time_trial").env.randomize.values()) == {1}


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("ppo.learnig_rate=1", "ppo: unknown key 'learnig_rate'; did you mean 'learning_rate'"),
        ("ppo.discount=2", "ppo.discount: Input should be less than or equal to 1"),
        ("ppo.clip=.nan", "ppo.clip: Input should be a finite number"),
        ("env.actions=[[45, 1]]", "env.actions.0.0: Input should be less than or equal to 30"),
        ("transfer.method=repaint", "needs a teacher"),
        ("seed", "expected key=value"),
    ],
)
def test_a_bad_setting_is_refused_with_its_path(word, message):
    with pytest.raises(InputError, match=message):
        build("time_trial", word)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nseed: 2", "line 2: 'seed' is given twice"),
        ("env:\n\ttrack: oval", "line 2"),
        ("seed: !!python/object/apply:os.getpid []", "line 1"),
        ("- seed", "key: value"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, message):
    (file := tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        build(file)


def test_a_rollout_larger_than_memory_is_refused_with_its_size(train):
    with pytest.raises(InputError, match=r"needs \d+ GB"):
        train("time_trial", {"ppo.rollout_steps": 10**9})
