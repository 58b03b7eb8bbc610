"""Install the committed add-on in new environments outside the checkout, and test it there."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tomllib

ROOT = Path(__file__).parents[1]
MAIN_JOB = ["tests/test_workflows.py", "tests/test_packaging.py", "tests/test_compatibility.py"]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]


def run(*command: object, **options: object) -> None:
    print("$", *command, flush=True)
    subprocess.run([str(part) for part in command], check=True, **options)


class Environment:
    def __init__(self, place: Path, python: str, *requirements: object) -> None:
        self.place, self.python = place, place / "venv" / "bin" / "python"
        run(python, "-m", "venv", place / "venv")
        install = (self.python, "-m", "pip", "install", "--quiet")
        run(*install, *EXTRAS["test"], *requirements, cwd=place)
        for folder in ("tests", "tools", "doc", "benchmarks"):
            shutil.copytree(ROOT / folder, place / folder, ignore=shutil.ignore_patterns(".*"))

    def test(self, *paths: str, launcher: tuple[str, ...] = ()) -> None:
        options = "--quiet", "-n", "auto", "--dist", "worksteal"
        run(*launcher, self.python, "-m", "pytest", *options, *paths, cwd=self.place)


def check_wheel(place: Path, dist: Path, options: argparse.Namespace) -> None:
    """The newest of everything, beside Associate, through the add-on dialog, read-only."""
    (wheel,) = dist.glob("*.whl")
    env = Environment(place, options.newest, "orange3", "Orange3-Associate", *EXTRAS["pyqt6"])
    headless = os.environ | {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(place)}
    run(env.python, ROOT / "tools" / "drop_wheel.py", wheel, cwd=place, env=headless)
    run(env.python, "-c", "import orangecontrib.associate.fpgrowth, orangecontrib.fca", cwd=place)
    (installed,) = place.glob("venv/lib/*/site-packages/orangecontrib")
    # Root may write anywhere, until it gives up that capability.
    launcher = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()
    run("chmod", "-R", "a-w", installed)
    try:
        no_cache = os.environ | {"XDG_CACHE_HOME": str(installed)}
        script = "from orangecontrib.fca import core; assert len(core.factorize([[1, 0]])) == 1"
        run(*launcher, env.python, "-c", script, cwd=place, env=no_cache)
        env.test("tests", launcher=launcher)
        if any(installed.rglob("*.nbc")):
            sys.exit("The install was not read-only.")
    finally:
        run("chmod", "-R", "u+w", installed)


def check_oldest(place: Path, dist: Path, options: argparse.Namespace) -> None:
    """The sdist, with PyQt5 and the oldest version of all that the project declares."""
    (sdist,) = dist.glob("*.tar.gz")
    pins = [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]
    Environment(place, options.oldest, sdist, *pins, *EXTRAS["pyqt5"]).test("tests")


def check_git(place: Path, _dist: Path, _options: argparse.Namespace) -> None:
    Environment(place, sys.executable, f"git+{ROOT.as_uri()}", *EXTRAS["pyqt5"]).test(*MAIN_JOB)


def main() -> None:
    checks = {"wheel": check_wheel, "oldest": check_oldest, "git": check_git}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=checks)
    parser.add_argument("--oldest", default="python3.10", help="the oldest Python declared")
    parser.add_argument("--newest", default="python3.13", help="the newest Python that Orange has")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="fca-install-") as folder:
        clone = Path(folder, "clone")
        run("git", "clone", "--quiet", ROOT, clone)
        run(sys.executable, "-m", "build", clone, stdout=subprocess.DEVNULL)
        for name in [options.only] if options.only else checks:
            checks[name](Path(folder, name), clone / "dist", options)
            print(f"{name}: passed", flush=True)


if __name__ == "__main__":
    main()
