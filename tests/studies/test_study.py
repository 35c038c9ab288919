import itertools
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import filelock
import pytest
import toys
import yaml

import slipstream
from slipstream import InputError, TrainingError
from slipstream.cli.display import show_study
from slipstream.runs.remote import Remote
from slipstream.runs.table import read_rows
from slipstream.studies.cell import train_job
from slipstream.studies.curves import find_curves
from slipstream.studies.grid import cells_in_order, lay_out
from slipstream.studies.psnr import psnr_db
from slipstream.studies.settings import read_study, study_presets


def toy_study(name="Pointer-v0", **changes):
    settings = toys.config(name) | {"evaluation": {"every": 1}, "steps": 768}
    return {
        "config": f"toys:{name}",
        "settings": settings,
        "teachers": {"right": {"steps": 1536}, "wrong": {"env.options.flipped": True}},
        "methods": ["scratch", "repaint", "warm_start"],
        "seeds": 2,
    } | changes


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    ended, out = [], tmp_path_factory.mktemp("study") / "é <b>"
    return slipstream.study(toy_study(), out=out, watch=ended.append), ended


def test_each_teacher_and_each_baseline_is_trained_once(finished):
    folder, ended = finished
    assert len(ended) == len({each.label for each in ended}) == 2 + 2 * (1 + 2 * 2)
    rows = {(row["teacher"], row["method"]): row for row in read_rows(folder / "results.csv")}
    assert rows["right", "scratch"]["steps"] == rows["wrong", "scratch"]["steps"]
    right, wrong = (int(rows[teacher, "warm_start"]["steps"]) for teacher in ("right", "wrong"))
    assert right == 128 < wrong
    page = (folder / "report.html").read_text()
    assert page.count("<img") == 2


def test_stored_curves_are_not_trained_again_unless_their_config_differs(finished, tmp_path):
    folder, ended = finished[0], []
    stored = {"curves": folder / "curves", "out": tmp_path / "again", "watch": ended.append}
    again = slipstream.study(toy_study(), **stored)
    assert ended == []
    assert (again / "results.csv").read_text() == (folder / "results.csv").read_text()
    slipstream.study(
        toy_study(seeds=1), {"transfer.beta": 0.3}, methods=["scratch", "repaint"], **stored
    )
    assert sorted(each.label for each in ended) == [
        *("target-right-repaint-0", "target-wrong-repaint-0", "teacher right", "teacher wrong")
    ]


def test_a_report_is_made_of_whatever_has_finished(finished, tmp_path):
    folder = shutil.copytree(finished[0], tmp_path / "moved")
    for curve in [*folder.glob("curves/*repaint*"), *folder.glob("curves/*scratch-1*")]:
        curve.unlink()
    assert "not finished" in slipstream.report(folder).read_text()
    assert [row["seeds"] for row in read_rows(folder / "results.csv")][:3] == ["1", "0", "2"]


def test_one_seed_of_every_row_comes_first(tmp_path):
    cells = cells_in_order(lay_out(read_study("reacher", {}), tmp_path))
    assert [job.config.seed for job in cells] == [seed for seed in range(5) for _ in range(11)]


def test_lengths_multiply_the_steps_that_the_study_is_given(tmp_path):
    methods = {"plain": {}, "patient": {"teacher.length": 3}}
    tasks = {"brief": {"settings": {"length": 0.5}}}
    study = toy_study(teachers={"long": {"length": 2}}, tasks=tasks, methods=methods, seeds=1)
    cells = cells_in_order(lay_out(read_study(study, {"steps": 100}), tmp_path))
    assert [(job.config.steps, job.teacher.config.steps) for job in cells] == [(50, 200), (50, 600)]
    with pytest.raises(InputError, match="length"):
        lay_out(read_study(study, {"length": "long"}), tmp_path)


def test_failed_cells_and_teachers_leave_the_rest(tmp_path):
    methods = {
        "plain": {"transfer.method": "scratch"},
        "crashing": {"transfer.method": "scratch", "env.options.fault": "crash"},
        "taught": {},
    }
    study = toy_study("Fragile-v0", teachers={"bad": {"env.options.fault": "<x>"}}, methods=methods)
    with pytest.raises(TrainingError, match=r"3 run\(s\) failed"):
        slipstream.study(study, seeds=1, out=tmp_path)
    assert [row["seeds"] for row in read_rows(tmp_path / "results.csv")] == ["1", "0", "0"]
    page = (tmp_path / "report.html").read_text()
    for problem in ("died with status 9", "its teacher failed", "KeyError(&#39;&lt;x&gt;&#39;)"):
        assert problem in page


def test_a_killed_study_resumes_and_its_workers_end(tmp_path):
    study = toy_study("Fragile-v0", teachers={}, methods=["scratch"], seeds=3, workers=1)
    study["settings"]["env"]["options"] = {"pause": 0.001}
    (tmp_path / "grid.yaml").write_text(yaml.safe_dump(study))
    command = [Path(sys.executable).with_name("slipstream"), "study", "grid.yaml", "--out", "out"]
    environment = os.environ | {"PYTHONPATH": str(Path(toys.__file__).parent)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as first:
        while not (second_cell := list(tmp_path.glob("out/cells/*-1-*/metrics.csv"))):
            assert first.poll() is None
            time.sleep(0.02)
        with pytest.raises(InputError, match="another command"):
            slipstream.study(tmp_path / "out")
        first.kill()
    filelock.FileLock(second_cell[0].with_name(".lock")).acquire(timeout=10).lock.release()

    ended = []
    slipstream.study(tmp_path / "out", watch=ended.append)
    assert [each.label for each in ended] == ["target-scratch-1", "target-scratch-2"]
    assert [row["iteration"] for row in read_rows(second_cell[0])] == list("123456")


def test_a_folder_with_other_files_is_refused(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="neither a study nor empty"):
        slipstream.study(toy_study(), out=tmp_path)


def test_a_method_can_have_its_own_teacher_and_transfer_scores_are_tabled(tmp_path):
    methods = {"scratch": {"transfer.method": "scratch"}, "naive": {"transfer.method": "naive"}}
    methods["misled"] = methods["naive"] | {"teacher": {"env.options.flipped": True}}
    study = toy_study(teachers={"right": {"steps": 1536}}, methods=methods, transfer_score={})
    study["settings"]["ppo"]["learning_rate"] = 0.001
    slipstream.study(study, seeds=1, out=tmp_path)
    scratch, naive, misled = read_rows(tmp_path / "results.csv")
    assert float(scratch["random_score"]) == pytest.approx(0.5, abs=0.2)
    assert float(misled["unclipped"]) < 1 == float(scratch["unclipped"])
    assert naive["unclipped"] == naive["ceiling"]
    assert "Transfer scores" in (tmp_path / "report.html").read_text()


def test_a_baseline_no_better_than_chance_sets_no_target(tmp_path, capsys):
    study = toy_study(teachers={}, methods={"scratch": {}}, transfer_score={}, seeds=1, workers=1)
    slipstream.study(study, out=tmp_path)
    assert read_rows(tmp_path / "results.csv")[0]["steps"]
    (chance,) = tmp_path.glob("curves/*random*")
    (row,) = read_rows(chance)
    chance.write_text(f"{','.join(row)}\n{','.join((row | {'score': '9'}).values())}\n")
    assert "no target" in slipstream.report(tmp_path).read_text()
    assert read_rows(tmp_path / "results.csv")[0]["steps"] == ""
    show_study(tmp_path)
    assert "never" not in capsys.readouterr().out


def test_psnr_is_drawn_against_the_score(tmp_path):
    methods = {"plain": {}, "inverted": {"augmentation": {"kind": "invert", "chance": 0.1}}}
    study = toy_study(teachers={}, methods=methods, seeds=1, workers=1)
    study["settings"]["env"]["options"] = {"sight": "image"}
    assert (
        "PSNR against score" in (slipstream.study(study, out=tmp_path) / "report.html").read_text()
    )
    (row,) = lay_out(read_study(study, {}), tmp_path)
    assert psnr_db(row.cells["inverted"][0].config) == pytest.approx(10)


def test_every_stored_curve_belongs_to_a_preset(tmp_path):
    """A change of a preset or of the hash would otherwise drop published results unseen."""
    studies = [read_study(preset, {}) for preset in study_presets()]
    cells = [job for study in studies for job in cells_in_order(lay_out(study, tmp_path))]
    wanted = {each.digest for job in cells for each in (job, job.teacher) if each}
    stored = find_curves([study_presets()["pong_variants"].with_name("curves")])
    assert stored
    assert [file.name for digest, file in stored.items() if digest not in wanted] == []


def test_sparse_evaluations_leave_no_empty_stage_in_the_report(finished, tmp_path):
    folder = shutil.copytree(finished[0], tmp_path / "sparse")
    for curve in folder.glob("curves/*"):
        curve.write_text("".join(curve.read_text().splitlines(keepends=True)[::3]))
    page = slipstream.report(folder).read_text()
    stages = page.partition("around some iterations")[2].partition("</table>")[0]
    assert re.findall(r"<tr><td>(\d+)</td>", stages) == ["3"]


@pytest.fixture(scope="module")
def smoke(tmp_path_factory):
    """Studies have cells in common, which are trained once."""
    return tmp_path_factory.mktemp("smoke")


@pytest.mark.parametrize("preset", study_presets())
def test_the_cells_of_the_papers_studies_train(preset, smoke):
    tiny = {"seeds": 1, "steps": 48, "env.count": 1, "network.dense": [4], "ppo.epochs": 1}
    tiny |= {"ppo.rollout_steps": 16, "dqn.rollout_steps": 16, "dqn.warm_up_steps": 0}
    tiny |= {"dqn.minibatch": 4, "evaluation": {"every": 1, "episodes": 1, "max_steps": 3}}
    tiny |= {"network.shrink": 2} if "5_layers" in preset else {}
    rows = lay_out(read_study(preset, tiny), smoke)
    cells = cells_in_order([row._replace(chance=None) for row in rows])
    if preset == "games_matrix":
        # Each cell takes seconds to load its game, so each pair of games gets one method.
        methods = itertools.cycle(rows[0].cells)
        cells = [row.cells[next(methods)][0] for row in rows]
    for job in cells:
        if job.teacher and not (run := smoke / "teachers" / job.teacher.name).exists():
            train_job(job.teacher, run, None, Remote())
        if job.digest not in find_curves([smoke]):
            train_job(job, smoke / job.name, smoke, Remote())
    assert find_curves([smoke]).keys() >= {job.digest for job in cells}
