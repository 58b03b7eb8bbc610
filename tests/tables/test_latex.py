import pytest

from orangecontrib.fca.tables.latex import escape_latex
from tests.pdflatex import compile_latex, needs_pdflatex


@pytest.mark.parametrize(
    "text, latex",
    [
        ("a_b & 5%", r"a\_b \& 5\%"),
        ("x ≠ 1\n\ny", r"x \ensuremath{\neq} 1 y"),
        ("größe č", r"gr{\"{o}}\ss{}e {\v{c}}"),
        (r"\input{x}", r"\ensuremath{\backslash}input\ensuremath{\{}x\ensuremath{\}}"),
        ("旗", r"{\ifdefined\Umathcode 旗\else [U+65D7]\fi}"),
    ],
)
def test_spellings(text, latex):
    assert escape_latex(text) == latex


@needs_pdflatex
def test_any_text_compiles_in_a_table(tmp_path):
    codes = [*range(0x500), *range(0x1E00, 0x2300), 0x65D7, 0xD800, 0xFB01, 0xFF05, 0x1F98A]
    texts = ["".join(map(chr, codes[first : first + 8])) for first in range(0, len(codes), 8)]
    rows = "".join(f"{escape_latex(text)} \\\\\n" for text in [*texts, "[a]", "*", "^^M"])
    body = rf"\begin{{tabular}}{{l}}{rows}\end{{tabular}}"
    compile_latex(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}", tmp_path)
