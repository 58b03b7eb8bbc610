"""Compile LaTeX, where pdflatex is installed."""

import shutil
import subprocess

import pytest

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def compile_latex(document, folder):
    """Fail on an error or on a character that the font lacks. Return the log."""
    (folder / "test.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "test.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
    log = (folder / "test.log").read_text(encoding="latin-1")
    assert run.returncode == 0, log[-1500:]
    assert "Missing character" not in log
    assert (folder / "test.pdf").stat().st_size > 1000
    return log
