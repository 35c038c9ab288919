"""The report: one HTML file with its figures and video inside."""

import base64
import io
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import jinja2
import matplotlib
from matplotlib.figure import Figure

from slipstream import storage
from slipstream.reports import curves, maps
from slipstream.reports.features import draw_features
from slipstream.reports.stored_run import StoredRun
from slipstream.reports.video import write_video
from slipstream.runs import yaml_files

# Names of runs and tracks are plain text, whatever dollar signs they hold.
STYLE: dict[Any, Any] = {"font.size": 9, "axes.titlesize": 10, "text.parse_math": False}
_DPI = 120


def write_report(runs: Sequence[StoredRun], path: Path) -> None:
    # ffmpeg is started from this thread, because numba's TBB layer allows no other to fork.
    with matplotlib.rc_context(STYLE), ThreadPoolExecutor(1) as painter:
        overview = painter.submit(lambda: png(curves.learning_curves(runs)))
        figures = painter.map(_figures, runs)
        videos = [_video(run) for run in runs]
    sections = [
        {
            "run": run,
            "figures": drawn,
            "video": video,
            "yaml": yaml_files.dump(run.config.model_dump(mode="json")),
        }
        for run, drawn, video in zip(runs, figures, videos, strict=True)
    ]
    write_page("report.html.jinja", path, runs=runs, overview=overview.result(), sections=sections)


def write_page(template: str, path: Path, **values: Any) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("slipstream.reports", "."), autoescape=True, trim_blocks=True
    )
    page = templates.get_template(template).render(**values)
    with storage.replacing(path) as partial:
        partial.write_text(page, encoding="utf-8")


def _figures(run: StoredRun) -> dict[str, str]:
    figures = {}
    if recording := run.best.get("recording"):
        figures["On the track"] = maps.track_maps(recording, run.episodes)
        figures["What the camera saw"] = maps.camera_strip(recording)
    if features := run.best.get("features"):
        figures["The encoder's features"] = draw_features(features)
    if "adaptation" not in run.best:
        figures["Training"] = curves.terms_and_time(run)
    return {title: png(figure) for title, figure in figures.items()}


def png(figure: Figure) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=_DPI)
    return base64.b64encode(buffer.getvalue()).decode()


def _video(run: StoredRun) -> str | None:
    if not (recording := run.best.get("recording")):
        return None
    with tempfile.TemporaryDirectory() as folder:
        write_video(recording, path := Path(folder, "lap.mp4"))
        return base64.b64encode(path.read_bytes()).decode()
