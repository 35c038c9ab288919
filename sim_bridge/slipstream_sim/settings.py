"""The base of every typed settings model, with one-line validation errors."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from slipstream_sim.errors import InputError

Share = Annotated[float, Field(ge=0, le=1)]


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is none of `known`, and what was probably meant."""
    choices = list(known)
    close = difflib.get_close_matches(str(name).lower(), choices, n=1, cutoff=0.7)
    hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(choices)}"
    return f"unknown {kind} {name!r}; {hint}"


class Settings(BaseModel):
    """Immutable settings that refuse unknown keys and values that are not finite."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return values

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`, raising an `InputError` with the path of the first bad one."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            # A union reports once per member; the deepest report is the member that was meant.
            problems = error.errors()
            field = problems[0]["loc"][:1]
            problem = max(
                (each for each in problems if each["loc"][:1] == field),
                key=lambda each: len(each["loc"]),
            )
            path = ".".join(str(part) for part in problem["loc"] if _is_key(part))
            message = problem["msg"].removeprefix("Value error, ")
            if problem["type"] not in ("value_error", "missing"):
                message += f" (got {problem['input']!r:.60})"
            raise InputError(f"{path}: {message}" if path else message) from None


def _is_key(part: int | str) -> bool:
    """Tell a user's key from the label that pydantic gives to a union's member."""
    return isinstance(part, int) or (part.isidentifier() and not part[0].isupper())


def as_list(value: Any) -> Any:
    """Let a single value stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]
