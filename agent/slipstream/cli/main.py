"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

import slipstream

app = typer.Typer(
    help="Train camera-driven racing policies, transfer them to new tasks, and export them.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Run = Annotated[
    Path, typer.Argument(metavar="RUN", help="A run folder, a policy in one, or a DeepRacer model.")
]
Overrides = Annotated[
    list[str] | None,
    typer.Argument(metavar="[KEY=VALUE]...", help="Settings, such as seed=1 env.track=oval."),
]

Ray = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Ray cluster to use: HOST:PORT or auto.")
]


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except (
        slipstream.InputError,
        slipstream.SimulatorError,
        slipstream.TrainingError,
        OSError,
    ) as error:
        typer.echo(f"error: {' '.join(str(error).splitlines())}", err=True)
        raise typer.Exit(2 if isinstance(error, slipstream.InputError) else 1) from None
    except KeyboardInterrupt as interrupt:
        advice = f"; {interrupt}, carry on with --resume" if interrupt.args else ""
        typer.echo(f"Stopped{advice}", err=True)
        raise typer.Exit(130) from None


@app.command()
def train(
    config: Annotated[
        str,
        typer.Argument(
            metavar="CONFIG",
            help="A preset (time_trial, race_pace, obstacles, reacher, ...), a YAML file, "
            "a gymnasium id, or a run folder to resume.",
        ),
    ],
    overrides: Overrides = None,
    out: Annotated[Path | None, typer.Option(help="The run folder. [default: runs/NAME]")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on a stopped run.")] = False,
    previous: Annotated[
        bool, typer.Option("--previous", help="Resume from the checkpoint before the last.")
    ] = False,
    ray: Ray = None,
) -> None:
    """Train a policy. Ctrl-C saves and stops."""
    from slipstream.cli.display import LiveProgress, show_run
    from slipstream.runs.config_sources import parse_overrides

    with _one_line_errors():
        settings = parse_overrides(overrides or [])
        with LiveProgress() as progress:
            run = slipstream.train(
                config,
                settings,
                out=out,
                resume=resume,
                previous=previous,
                ray=ray,
                watch=progress.show,
            )
        show_run(run)


@app.command()
def evaluate(
    run: Run,
    overrides: Overrides = None,
    episodes: Annotated[int | None, typer.Option(help="[default: 20]")] = None,
    race: Annotated[
        bool, typer.Option("--race", help="Three laps at a time, with penalties.")
    ] = False,
    robustness: Annotated[
        bool, typer.Option("--robustness", help="A table, under changed conditions.")
    ] = False,
    logs: Annotated[Path | None, typer.Option(help="A folder for DeepRacer's logs.")] = None,
    video: Annotated[Path | None, typer.Option(help="Film the first: .mp4, .webm or .gif.")] = None,
    frames: Annotated[
        Path | None, typer.Option(help="A new folder for the camera's pictures.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score the best policy on episodes that it has not seen."""
    from slipstream.cli.display import describe_scores, show_robustness, show_trial
    from slipstream.runs.config_sources import parse_overrides

    # Whatever an environment prints must not end up in the JSON.
    with _one_line_errors(), redirect_stdout(sys.stderr):
        settings = parse_overrides(overrides or [])
        if robustness and (video or frames or logs):
            raise slipstream.InputError("--robustness takes no --video, --frames or --logs")
        if robustness:
            rows = slipstream.robustness(
                run, settings, episodes=episodes, race=race, watch=show_trial
            )
            scores = {"conditions": rows}
        else:
            scores = slipstream.evaluate(
                run, settings, episodes=episodes, race=race, video=video, frames=frames, logs=logs
            )
    if as_json:
        typer.echo(json.dumps(scores))
    elif robustness:
        show_robustness(rows)
    else:
        typer.echo(describe_scores(scores))


@app.command()
def adapt(
    run: Run,
    frames: Annotated[Path, typer.Option(help="A folder of pictures, a video or a ROS 2 bag.")],
    overrides: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=VALUE]...", help="Settings, such as method=coral."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="[default: runs/NAME-adapted]")] = None,
    topic: Annotated[str | None, typer.Option(help="The bag's camera, if it has several.")] = None,
) -> None:
    """Adapt a racing policy to unlabelled pictures from another simulator or a real car."""
    from slipstream.cli.display import LiveProgress, show_adaptation
    from slipstream.runs.config_sources import parse_overrides

    with _one_line_errors():
        settings = parse_overrides(overrides or [])
        with LiveProgress() as progress:
            adapted = slipstream.adapt(
                run, settings, frames=frames, out=out, topic=topic, watch=progress.advance
            )
        show_adaptation(adapted)


@app.command()
def study(
    source: Annotated[
        str,
        typer.Argument(
            metavar="STUDY", help="A preset (reacher, lanes, ...), a YAML file or a study's folder."
        ),
    ],
    overrides: Overrides = None,
    out: Annotated[Path | None, typer.Option(help="[default: runs/NAME-study]")] = None,
    ray: Ray = None,
) -> None:
    """Compare transfer methods over teachers and seeds. Run it again to carry on."""
    from slipstream.cli.display import show_outcome, show_study
    from slipstream.runs.config_sources import parse_overrides

    with _one_line_errors():
        settings = parse_overrides(overrides or [])
        show_study(slipstream.study(source, settings, out=out, ray=ray, watch=show_outcome))


@app.command()
def export(
    run: Run,
    format: Annotated[
        str | None, typer.Option(help="onnx or deepracer. [default: by --out, or onnx]")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="[default: RUN/policy.onnx or RUN/model.tar.gz]")
    ] = None,
) -> None:
    """Write the best policy as a file that runs without Slipstream, or on a DeepRacer."""
    from slipstream.cli.display import show_export

    with _one_line_errors():
        show_export(slipstream.export(run, format=format, out=out))


@app.command("import")
def import_deepracer(
    folder: Annotated[Path, typer.Argument(help="With model_metadata.json and your other files.")],
    out: Annotated[Path, typer.Option(help="The YAML file to write.")],
    overrides: Overrides = None,
) -> None:
    """Turn DeepRacer's files into a config, and list what does not carry over."""
    from slipstream.runs.config_sources import parse_overrides

    with _one_line_errors():
        left_out = slipstream.import_deepracer(folder, parse_overrides(overrides or []), out=out)
    typer.echo(
        "\n- ".join(["Not carried over:", *left_out]) if left_out else "All is carried over."
    )
    typer.echo(f"Config: {out}")


@app.command()
def report(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Run folders, or a study's.")
    ],
    out: Annotated[Path | None, typer.Option(help="[default: in the first run's folder]")] = None,
) -> None:
    """Write an HTML report of a study or a run, or one that compares several runs."""
    with _one_line_errors():
        typer.echo(slipstream.report(*runs, out=out))


@app.command()
def doctor() -> None:
    """Try each part of the stack, and say how to get what is missing."""
    from slipstream.cli.doctor import ESSENTIAL, examine

    broken = False
    for part, works, detail in examine():
        typer.echo(f"{part:<12} {'ok' if works else 'missing':<8} {detail}")
        broken |= part in ESSENTIAL and not works
    raise typer.Exit(int(broken))
