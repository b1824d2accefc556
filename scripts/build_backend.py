"""Hatchling, with clew's kernels compiled into the wheel for the machine that builds it.

This file is both the build backend and Hatchling's hook. An editable install compiles nothing, and
nor does a build with `CLEW_PREBUILD=0`.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from hatchling import build
from hatchling.build import build_editable, build_sdist, build_wheel
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

__all__ = ["build_editable", "build_sdist", "build_wheel"]

get_requires_for_build_editable = build.get_requires_for_build_editable
get_requires_for_build_sdist = build.get_requires_for_build_sdist

_PREBUILDS = os.environ.get("CLEW_PREBUILD") != "0"


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    """Hatchling's own option for this would install Numba twice for an editable install too."""
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
    needed = project["dependencies"] if _PREBUILDS else []
    return [*build.get_requires_for_build_wheel(config_settings), *needed]


class PrebuildKernels(BuildHookInterface):
    """Runs `clew warm` on an empty cache, and puts that cache in the wheel."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        if version == "editable" or not _PREBUILDS:
            return
        # The source is found as the working directory. pip would take it out of PYTHONPATH
        # wherever an editable install of the same folder exists.
        if subprocess.run(
            [sys.executable, "-B", "-m", "clew", "warm"],
            cwd=Path(self.root, "src"),
            env=os.environ | {"CLEW_CACHE_DIR": self._scratch.name},
        ).returncode:
            self.app.display_warning("Some kernels were not built. They will compile on first use.")
        for entry in Path(self._scratch.name).glob("compiled/*.clew-cache"):
            build_data["force_include"][str(entry)] = f"clew/_core/prebuilt/{entry.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
