"""Measures each case beside its rivals, and rewrites its rows of the table in docs/speed.md.

Arguments choose the cases whose path contains one of them.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import cases
from cases import Case
from turns import Side

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs" / "speed.md"
HEAD = "| Path | Slipstream | Against | Theirs | Ratio (least to most) | Target | Warm-up (s) |"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 1 else f"{value:.2f}"


def amount(seconds: list[float], unit: str) -> str:
    middle = statistics.median(map(abs, seconds))
    return f"{'over ' * (min(seconds) < 0)}{figure(middle if unit == 's' else 1 / middle)} {unit}"


def ratio(ours: list[float], theirs: list[float]) -> str:
    if min(ours) < 0:
        return "none"
    ratios = [abs(their) / our for our, their in zip(ours, theirs, strict=True)]
    spread = f" ({figure(min(ratios))} to {figure(max(ratios))})" * (len(ratios) > 1)
    return f"{'over ' * (min(theirs) < 0)}{figure(statistics.median(ratios))}{spread}"


def measure(case: Case) -> Iterator[str]:
    with ExitStack() as stack:
        sides, warm_ups = [], []
        for script, *workload in [case.ours, *(rival.workload for rival in case.rivals)]:
            python = ROOT / ".peers/bin/python" if script == "peers.py" else Path(sys.executable)
            began = time.perf_counter()
            sides.append(stack.enter_context(closing(Side(python, script, *workload))))
            warm_ups.append(f"{time.perf_counter() - began:.0f}")
        ours, *theirs = ([] for _ in sides)
        for _ in range(case.rounds):
            ours.append(sides[0].measure(0))
            for side, found in zip(sides[1:], theirs, strict=True):
                found.append(side.measure(case.patience * abs(ours[-1])))

    start = f"| {case.path} | {amount(ours, case.unit)} |"
    if not case.rivals:
        yield f"{start} | | | {case.target} | |"
    for rival, found, warm_up in zip(case.rivals, theirs, warm_ups[1:], strict=True):
        shown = f"{warm_ups[0]}; {warm_up}" * (rival.workload[0] == "peers.py")
        cells = rival.name, amount(found, case.unit), ratio(ours, found), rival.target, shown
        yield f"{start} {' | '.join(cells)} |"


def publish(path: str, rows: list[str], order: list[str]) -> None:
    before, _, rest = PAGE.read_text().partition(HEAD + "\n")
    table, _, after = rest.partition("\n\n")
    rule, *old = table.splitlines()
    every = [row for row in old if row.split(" | ")[0] != f"| {path}"] + rows
    kept = [row for each in order for row in every if row.startswith(f"| {each} |")]
    PAGE.write_text("\n".join([before + HEAD, rule, *kept, "", after]))


def main(*words: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        every = cases.learners() + cases.environments(folder) + cases.command_lines(folder)
        for case in every:
            if words and not any(word in case.path for word in words):
                continue
            if str(run := folder / "run") in str(case.ours) and not run.exists():
                cases.train_racer(folder)
            print(*(rows := list(measure(case))), sep="\n", flush=True)
            publish(case.path, rows, [each.path for each in every])


if __name__ == "__main__":
    main(*sys.argv[1:])
