"""Festival as the source of pronunciations, accents and tones."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from emaflow.errors import EngineError
from emaflow.text.contexts import TONES
from emaflow.text.prosody import part_of_speech
from emaflow.text.words import Syllable, Token, Word

VOICE = "cmu_us_slt_arctic_hts"
_TIMEOUT_S = 120
_REMEDY = (
    f"Install Festival with its voice {VOICE} (Debian: festival and festvox-us-slt-hts), "
    "or set text.front_end to builtin."
)
# Prints a line for each token: for each of its syllables, "| stress accent tone phones...".
_PROGRAM = f"""
(voice_{VOICE})
(define (show_syllable syllable)
  (format t "| %s %s %s" (item.feat syllable "stress") (item.feat syllable "R:Syllable.accented")
    (item.feat syllable "R:Syllable.tobi_endtone"))
  (mapcar (lambda (phone) (format t " %s" (item.name phone))) (item.daughters syllable)))
(define (show_word word)
  (if (item.relation word 'SylStructure) (mapcar show_syllable (item.relation.daughters word 'SylStructure))))
(define (show utterance)
  (mapcar (lambda (step) (step utterance))
    (list Initialize Text Token_POS Token POS Phrasify Word Pauses Intonation PostLex))
  (let ((token (utt.relation.first utterance 'Token)))
    (while token
      (format t "token ")
      (mapcar show_word (item.daughters token))
      (format t "\\n")
      (set! token (item.next token)))))
"""


def ask_festival(tokens: Sequence[Token]) -> list[Word]:
    """A word for each token. Festival gets only letters, apostrophes and pause marks, so text stays text."""
    program = shutil.which("festival")
    if program is None:
        raise EngineError(f"text.front_end is festival, but no festival is on PATH. {_REMEDY}")
    text = " ".join(_safe(token.text) + token.mark for token in tokens)
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "read.scm"
        script.write_text(f'{_PROGRAM}(show (Utterance Text "{text}"))\n', encoding="ascii")
        try:
            run = subprocess.run(
                [program, "--batch", script], capture_output=True, errors="replace", timeout=_TIMEOUT_S
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise EngineError(f"Festival failed: {error}. {_REMEDY}") from error
    lines = [line for line in run.stdout.splitlines() if line.startswith("token |")]
    if run.returncode or len(lines) != len(tokens):
        cause = " ".join(run.stderr.split())[:300] or f"it read {len(lines)} of {len(tokens)} words"
        raise EngineError(
            f"Festival failed on {text[:60]!r} (exit code {run.returncode}): {cause}. {_REMEDY}"
        )
    return [_word(token, line) for token, line in zip(tokens, lines, strict=True)]


def _safe(word: str) -> str:
    """A word that Festival cannot take is in the user's lexicon, and needs only a placeholder here."""
    return "".join(c for c in word if c in "abcdefghijklmnopqrstuvwxyz'").strip("'") or "thing"


def _word(token: Token, line: str) -> Word:
    rows = [part.split() for part in line.split("|")[1:]]
    syllables = tuple(Syllable(tuple(row[3:]), row[0] != "0", row[1] != "0") for row in rows if row[3:])
    tone = rows[-1][2]
    return Word(syllables, part_of_speech(token.text), token.mark, tone if tone in TONES else "other")
