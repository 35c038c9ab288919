"""A user's DeepRacer `reward_function.py`, run for a batch of cars."""

import io
import json
import sys
import traceback
import types
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from slipstream_sim.arrays import Floats, Ints
from slipstream_sim.errors import InputError
from slipstream_sim.racing.params import ParamsMaker

MAX_BYTES = 2**22
MAX_REWARD = 1e5
LOG_CHARACTERS = 2**16
_MODULE = "reward_function"


class Tail(io.TextIOBase):
    """Keeps the end of what is written to it."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0

    def write(self, text: str) -> int:
        self._parts.append(text)
        self._length += len(text)
        if self._length > 2 * LOG_CHARACTERS:
            self._parts, self._length = [str(self)], LOG_CHARACTERS
        return len(text)

    def __str__(self) -> str:
        return "".join(self._parts)[-LOG_CHARACTERS:]


def compile_file(path: Path) -> types.CodeType:
    """This runs nothing."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB")
        return compile(path.read_bytes(), str(path), "exec", dont_inherit=True)
    except OSError as error:
        raise InputError(f"reward file {path} cannot be read: {error.strerror}") from None
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno or 1}: {error.msg}") from None


class RewardFunction:
    """Real files keep state between calls, so each car has a module of its own."""

    def __init__(self, path: Path, cars: int, make_params: ParamsMaker) -> None:
        self.printed = Tail()
        self._code, self._make_params = compile_file(path), make_params
        self._functions: dict[int, Callable[[dict[str, Any]], Any]] = {}
        self._episodes: list[list[Floats]] = [[] for _ in range(cars)]

    def begin_episodes(self, cars: Ints) -> None:
        for car in cars.tolist():
            self._episodes[car] = []

    def score(self, table: Floats, cars: Ints) -> Floats:
        """The rewards of these cars, from their rows of `params.tabulate`. The others get 0."""
        rewards = np.zeros(len(table))
        with self._listening():
            for car in cars.tolist():
                self._episodes[car].append(row := table[car].copy())
                rewards[car] = self._call(car, row)
        return rewards

    def snapshot(self) -> dict[str, Any]:
        return {"episodes": [np.array(rows) for rows in self._episodes]}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        """A module cannot be saved, so a new one is shown its car's episode again."""
        self._functions, self._episodes = {}, [list(rows) for rows in snapshot["episodes"]]
        with self._listening():
            for car, rows in enumerate(self._episodes):
                for row in rows:
                    self._call(car, row)

    @contextmanager
    def _listening(self) -> Iterator[None]:
        log: Any = self.printed
        with redirect_stdout(log), redirect_stderr(log):
            yield

    def _call(self, car: int, row: Floats) -> float:
        if car not in self._functions:
            self._functions[car] = self._load()
        try:
            answer = self._functions[car](self._make_params(row.tolist()))
        except (Exception, SystemExit) as error:  # A user's code can raise anything.
            raise InputError(f"{self._blame(error)}, with {self._shown(row)}") from error
        try:
            if abs(reward := float(answer)) <= MAX_REWARD:
                return reward
        except (TypeError, ValueError, OverflowError):
            pass
        raise InputError(
            f"{self._code.co_filename}: reward_function returned {answer!r:.40}, and not a number "
            f"within ±{MAX_REWARD:,.0f}, with {self._shown(row)}"
        )

    def _load(self) -> Callable[[dict[str, Any]], Any]:
        module = types.ModuleType(_MODULE)
        module.__file__ = self._code.co_filename
        # A dataclass looks its module up while it is being defined.
        theirs, sys.modules[_MODULE] = sys.modules.get(_MODULE), module
        try:
            exec(self._code, vars(module))
        except (Exception, SystemExit) as error:
            raise InputError(self._blame(error)) from error
        finally:
            del sys.modules[_MODULE]
            sys.modules.update({_MODULE: theirs} if theirs else {})
        function: Callable[[dict[str, Any]], Any] | None = vars(module).get("reward_function")
        if not callable(function):
            raise InputError(f"{module.__file__} does not define reward_function(params)")
        return function

    def _blame(self, error: BaseException) -> str:
        file = self._code.co_filename
        frames = [
            each for each in traceback.extract_tb(error.__traceback__) if each.filename == file
        ]
        line = f", line {frames[-1].lineno} ({frames[-1].line})" if frames else ""
        return f"{file}{line}: {type(error).__name__}: {error}"

    def _shown(self, row: Floats) -> str:
        params = self._make_params(row.tolist())
        params["waypoints"] = f"{len(params['waypoints'])} points"
        return f"params {json.dumps(params)}"
