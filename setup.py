"""The metadata is in pyproject.toml. This file adds the offline help to the build."""

import runpy
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent


class BuildWithHelp(build_py):
    def run(self) -> None:
        super().run()
        packages = ROOT if self.editable_mode else Path(self.build_lib)
        build_help = runpy.run_path(str(ROOT / "tools" / "build_help.py"))["build_help"]
        build_help(ROOT / "doc", packages / "orangecontrib" / "fca" / "help")


setup(cmdclass={"build_py": BuildWithHelp})
