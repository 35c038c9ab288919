"""The files of a study."""

import os
from pathlib import Path

from slipstream import storage
from slipstream.errors import InputError
from slipstream.runs import yaml_files
from slipstream.studies.curves import find_curves
from slipstream.studies.settings import Study


class StudyFolder:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.study = self.path / "study.yaml"
        self.teachers, self.cells = self.path / "teachers", self.path / "cells"
        self.curves = self.path / "curves"
        self.table, self.report = self.path / "results.csv", self.path / "report.html"

    def require_usable(self) -> None:
        """Runs and curves are named by their hash, so no study can overwrite another's."""
        if not self.study.exists() and (self.path.is_file() or any(self.path.glob("[!.]*"))):
            raise InputError(f"{self.path} is neither a study nor empty; choose another --out")

    def write_study(self, study: Study) -> None:
        with storage.replacing(self.study) as partial:
            partial.write_text(yaml_files.dump(study.model_dump(mode="json")), encoding="utf-8")
        self.curves.mkdir(exist_ok=True)

    def finished(self, study: Study) -> dict[str, Path]:
        return find_curves([self.curves, *([Path(study.curves)] if study.curves else [])])
