"""Building a config from a preset, a file and overrides."""

import copy
import os
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from slipstream import storage
from slipstream.errors import InputError
from slipstream.runs import reward_files, yaml_files
from slipstream.runs.config import Config
from slipstream_sim.racing.settings import is_reward_file
from slipstream_sim.racing.tracks.files import is_track_file
from slipstream_sim.settings import as_list, unknown

type Source = str | os.PathLike[str] | Mapping[str, Any]
"""A preset's name, a YAML file, a run folder, a gymnasium id, or the settings themselves."""
type Values = dict[str, Any]

_PATH_KEYS = {"env": "track", "transfer": "teachers"}
_MAY_CHANGE_ON_RESUME = (
    *("name", "steps", "device", "threads", "checkpoint_s"),
    *("env.gui", "env.namespace", "env.timeout_s", "env.restarts"),
)


def presets() -> dict[str, Path]:
    files = resources.files("slipstream_configs").iterdir()
    return {Path(str(file)).stem: Path(str(file)) for file in files if file.name.endswith(".yaml")}


def parse_overrides(words: Sequence[str]) -> Values:
    """`key=value` words from a command line. Values are YAML."""
    overrides = {}
    for word in words:
        key, equals, text = word.partition("=")
        if not (key and equals):
            raise InputError(f"expected key=value, got {word!r}")
        # A lone path is taken as it is, even where YAML would see a number or a comment in it.
        verbatim = key.partition(".")[::2] in _PATH_KEYS.items() and not text.startswith("[")
        verbatim |= key == "env.reward" and is_reward_file(text)
        overrides[key] = text if verbatim else yaml_files.parse(text, word)
    return overrides


def build_config(source: Source, overrides: Mapping[str, Any]) -> Config:
    preset, own = _read(source)
    return _vetted(_finish(_merge(preset, own), overrides), source, overrides)


def names_reward(overrides: Mapping[str, Any]) -> bool:
    env = overrides.get("env")
    return "env.reward" in overrides or (isinstance(env, Mapping) and "reward" in env)


def with_overrides(config: Config, overrides: Mapping[str, Any]) -> Config:
    return _finish(config.model_dump(mode="json"), overrides)


def resumed_config(stored: Config, source: Source, overrides: Mapping[str, Any]) -> Config:
    """The run's own settings, but for those that may change. Any other change is refused."""
    preset, own = _read(source)
    if not own and preset["name"] != stored.name:
        raise InputError(f"the run to resume was started from {stored.name}, not {preset['name']}")
    before = stored.model_dump(mode="json")
    config = _finish(_merge(before, own), overrides)
    for key, was, now in _differences(before, config.model_dump(mode="json")):
        mended = key == "env.reward" and is_reward_file(was) and is_reward_file(now)
        if key not in _MAY_CHANGE_ON_RESUME and not mended:
            raise InputError(f"{key} cannot change on resume: the run has {was}, not {now}")
    return _vetted(config, source, overrides, config.reward_file == stored.reward_file)


def _vetted(
    config: Config, source: Source, overrides: Mapping[str, Any], stored: bool = False
) -> Config:
    """Refuse a reward file that only a stored run asks for, unless the user has trained with it."""
    if not isinstance(source, Mapping) and (path := Path(source).expanduser()).exists():
        stored |= path.is_dir() or (
            path.name == "config.yaml" and any(path.parent.glob("*.safetensors"))
        )
    if stored and not names_reward(overrides) and (reason := reward_files.objection(config)):
        raise InputError(reason)
    return config


def write_changes(path: Path, config: Config, preset: str, left_out: Sequence[str]) -> None:
    """A YAML file of what `config` changes in a preset, under a list of what it lacks."""
    values: Values = {"base": preset}
    before = build_config(preset, {}).model_dump(mode="json")
    for key, _, now in _differences(before, config.model_dump(mode="json")):
        section, _, inner = key.partition(".")
        values[section] = values.get(section, {}) | {inner: now} if inner else now
    notes = [" ".join(filter(str.isprintable, note.split())) for note in left_out]
    lines = (
        textwrap.fill(note, 100, initial_indent="# - ", subsequent_indent="#   ") for note in notes
    )
    heading = "".join(f"{line}\n" for line in ["# Not carried over:", *lines]) if notes else ""
    with storage.replacing(path) as partial:
        partial.write_text(heading + yaml_files.dump(values), encoding="utf-8")


def anchored_overrides(overrides: Mapping[str, Any], folder: Path) -> Values:
    """The same overrides, with their paths taken from `folder`."""
    anchored = _anchored(dict(overrides), folder)
    for section, key in (*_PATH_KEYS.items(), ("env", "reward")):
        if (dotted := f"{section}.{key}") in overrides:
            anchored[dotted] = _anchored({section: {key: overrides[dotted]}}, folder)[section][key]
    return anchored


def _read(source: Source) -> tuple[Values, Values]:
    """The values of the preset that a source is or builds on, and those that it sets itself."""
    if isinstance(source, Mapping):
        own = _anchored(copy.deepcopy(dict(source)), Path.cwd())
    elif (name := os.fspath(source)) in presets() and isinstance(source, str):
        return _preset(name), {}
    elif (path := Path(name).expanduser()).exists() or path.suffix.lower() in (".yaml", ".yml"):
        path = path / "config.yaml" if path.is_dir() else path
        own = {"name": path.stem} | _anchored(yaml_files.read_mapping(path), path.parent)
    elif match := re.fullmatch(r"(?:.*[:/])?(.+-v\d+)", name):
        return {"name": match[1], "env": {"id": name}}, {}
    else:
        raise InputError(unknown("config", name, [*sorted(presets()), "a YAML file"]))
    return (_preset(own.pop("base")) if "base" in own else {"name": "run"}), own


def _preset(name: object) -> Values:
    if str(name) not in presets():
        raise InputError(unknown("preset", name, sorted(presets())))
    return _merge(*_read(presets()[str(name)]))


def _merge(below: Values, above: Values) -> Values:
    """Sections merge key by key. A value inside a section, such as a reward, is replaced whole."""
    merged = copy.deepcopy(below)
    for key, value in above.items():
        both = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = merged[key] | dict(value) if both else value
    return merged


def _finish(values: Values, overrides: Mapping[str, Any]) -> Config:
    paths = {tuple(key.split(".")): value for key, value in overrides.items()}
    for (section, *keys), value in paths.items():
        if len(keys) < 2:
            values = _merge(values, {section: {keys[0]: value} if keys else value})
    config = Config.parse(_anchored(values, Path.cwd()))

    # Deeper keys go into the checked config, which spells out shorthands such as a task's name.
    values = config.model_dump(mode="json")
    for path, value in paths.items():
        if len(path) > 2:
            node = values
            for depth, key in enumerate(path[:-1], start=1):
                if not isinstance(node := node.setdefault(key, {}), dict):
                    raise InputError(f"{'.'.join(path[:depth])} has no keys; set it as a whole")
            node[path[-1]] = value
    return Config.parse(values)


def _anchored(values: Values, folder: Path) -> Values:
    """Make the paths of tracks, rewards and teachers absolute, so that a run works anywhere."""

    def anchor(item: Any, key: str) -> Any:
        if not isinstance(item, str | os.PathLike) or (
            key == "track" and not is_track_file(str(item))
        ):
            return item
        return str((folder / Path(item).expanduser()).resolve())

    for section, key in _PATH_KEYS.items():
        if isinstance(values.get(section), Mapping) and key in values[section]:
            items = [anchor(item, key) for item in as_list(values[section][key])]
            values[section] = {**values[section], key: items}
    if isinstance(env := values.get("env"), Mapping) and is_reward_file(env.get("reward")):
        values["env"] = {**env, "reward": anchor(env["reward"], "reward")}
    return values


def _differences(was: Values, now: Values) -> Iterator[tuple[str, Any, Any]]:
    for key, before in was.items():
        if isinstance(before, dict):
            for inner, value in before.items():
                if value != now[key].get(inner):
                    yield f"{key}.{inner}", value, now[key].get(inner)
        elif before != now[key]:
            yield key, before, now[key]
