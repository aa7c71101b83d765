"""Turn the LaTeX in a title, abstract or formula into plain characters."""

import functools
import logging
import re
import unicodedata

from pylatexenc.latex2text import LatexNodes2Text

# Exports often leave %, & and $ bare, and to LaTeX a bare % hides the rest of the abstract.
# So only what is plainly markup goes to the decoder.
_MARKUP = re.compile(
    r"""
      (?P<math>
        \$ (?!\s | [\d.,]+\s+[A-Za-z])              # but not a price: $5 per dose
        (?= [^$]{0,300}[\\^_<>=] | [^$\s]{1,20}\$ )
        [^$]{0,300} [^$\s] \$ (?!\d+\s)
      )
    | \\ [`'^"~=.] (?: \{\\?\w?\} | \\?\w )        # an accent: \"o
    | \\ [cvuHkrdb] (?: \{\\?\w\} | [ ]\w )        # an accent named by a letter: \c{c}
    | \\ (?P<command> [A-Za-z]+ ) (?P<argument> (?=\{[^}]) )?
    | \\ .
    | [{}]
    | (?<=[\w.]) ~ (?=\w)                          # a tie, unlike the one in "~50%"
    """,
    re.X,
)
_FONT_SWITCHES = frozenset({"it", "bf", "em", "rm", "sc", "sl", "tt", "itshape", "bfseries"})
_SCRIPT_MARK = re.compile(r"(?<!\\)[\^_]")
# The packages upgreek and textgreek have their own names for Greek letters.
_GREEK_COMMAND = re.compile(r"\\(?:[uU]p|text)([A-Za-z]+)")
# pylatexenc knows these only when it writes LaTeX.
_SYMBOLS = {r"\textless": "<", r"\textgreater": ">"}
_DECODER = LatexNodes2Text()

# It would log each command that lacks its arguments.
logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)


def from_latex(text: str) -> str:
    r"""Plain text on one line: `NF-$\kappa${B}` becomes `NF-κB`."""
    text = " ".join(text.split())
    if not any(mark in text for mark in "\\${}~"):  # Most fields have none, and this is quicker.
        return text
    return " ".join(_MARKUP.sub(_plain, text).split())


def from_math(formula: str) -> str:
    """The characters of a formula. Subscripts and superscripts join their base, as in XML."""
    formula = re.sub(r"(?<!\\)%", r"\\%", formula.strip().strip("$"))
    return _decoded(_SCRIPT_MARK.sub("{}", formula)).strip()


def _plain(found: re.Match[str]) -> str:
    markup = found[0]
    if found["math"]:
        return from_math(markup)
    if markup in ("{", "}") or found["argument"] is not None or found["command"] in _FONT_SWITCHES:
        return _decoded(markup) if _is_letter(found["command"]) else ""
    if markup in ("~", "\\\\"):
        return " "
    return _SYMBOLS.get(markup) or _decoded(markup) or (markup if found["command"] else "")


def _is_letter(command: str | None) -> bool:
    r"""Whether a command stands for a character, as in `\kappa{B}`, and takes no argument."""
    return command is not None and _decoded(f"\\{command}").isalpha()


@functools.lru_cache(maxsize=4096)
def _decoded(markup: str) -> str:
    try:
        return str(_DECODER.latex_to_text(_GREEK_COMMAND.sub(_greek_letter, markup)))
    except Exception:  # pylatexenc fails in many ways where a command lacks its arguments.
        return markup


def _greek_letter(found: re.Match[str]) -> str:
    case = "SMALL" if found[1].islower() and found[0][1] != "U" else "CAPITAL"
    name = found[1].upper().replace("LAMBDA", "LAMDA")
    try:
        return unicodedata.lookup(f"GREEK {case} LETTER {name}")
    except KeyError:
        return found[0]
