"""A config that travels with the files that it names."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from slipstream import storage
from slipstream.deepracer import archive, metadata
from slipstream.runs import config_sources
from slipstream.runs.config import Config
from slipstream.runs.folder import RunFolder, find_policy
from slipstream_sim.racing.tracks.files import is_track_file

type Files = dict[str, bytes]
"""Contents, by their path within a folder."""


def read_files(folder: Path, paths: Iterable[Path]) -> Files:
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths if path.is_file()}


def write_files(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        with storage.replacing(path) as partial:
            partial.write_bytes(content)


class Parcel(NamedTuple):
    config: Config
    files: Files
    """By their absolute path on the sender's machine, without its first slash."""

    @classmethod
    def pack(cls, config: Config, teachers: bool = True) -> "Parcel":
        tracks = getattr(config.env, "track", [])
        paths = [Path(each) for each in tracks if is_track_file(each)]
        paths += filter(None, [config.reward_file])
        for source in config.transfer.teachers if teachers else ():
            run = RunFolder((policy := find_policy(source)).parent)
            paths += [policy, run.config, run.metrics]
            if archive.is_model(policy):
                paths += [folder / metadata.FILE for folder in policy.parents[:2]]
        return cls(config, read_files(Path("/"), paths))

    def unpack(self, folder: Path) -> Config:
        write_files(folder, self.files)

        def moved(path: str | Path) -> str:
            return str(folder / Path(path).relative_to("/"))

        config = self.config
        changes: dict[str, Any] = {"transfer.teachers": list(map(moved, config.transfer.teachers))}
        if tracks := getattr(config.env, "track", None):
            changes["env.track"] = [moved(each) if is_track_file(each) else each for each in tracks]
        if config.reward_file:
            changes["env.reward"] = moved(config.reward_file)
        return config_sources.with_overrides(config, changes)
