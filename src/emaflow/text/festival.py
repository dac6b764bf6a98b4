"""Festival as the source of pronunciations, accents and tones."""

import atexit
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import takewhile

from emaflow.core.errors import EngineError
from emaflow.text.contexts import TONES
from emaflow.text.prosody import part_of_speech
from emaflow.text.words import Syllable, Token, Word

VOICE = "cmu_us_slt_arctic_hts"
_TIMEOUT_S = 120
_END = "end of reply"
_ONE_AT_A_TIME = threading.Lock()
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
  (if (not (equal? current-voice '{VOICE})) (error "no voice"))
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
    text = " ".join(_safe(token.text) + token.mark for token in tokens)
    with _ONE_AT_A_TIME:
        reply = _exchange(f'(show (Utterance Text "{text}"))')
        lines = [line for line in reply if line.startswith("token |")]
        if len(lines) != len(tokens):
            _stop(_festival())
            _festival.cache_clear()
            messages = " ".join(line.strip() for line in reply if not line.startswith("token"))
            raise EngineError(
                f"Festival failed on {text[:60]!r}: {messages[:300] or 'it stopped'}. {_REMEDY}"
            )
    return [_word(token, line) for token, line in zip(tokens, lines, strict=True)]


@cache
def _festival() -> subprocess.Popen[str]:
    """One process serves every sentence, since it starts far more slowly than it reads."""
    try:
        process = subprocess.Popen(
            ["festival", "--pipe"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
    except OSError as error:
        raise EngineError(f"festival cannot be run from PATH ({error.strerror}). {_REMEDY}") from error
    atexit.register(_stop, process)
    assert process.stdin
    process.stdin.write(_PROGRAM)
    return process


def _exchange(command: str) -> list[str]:
    """The whole lines that a command prints, up to its end or Festival's."""
    process = _festival()
    assert process.stdin and process.stdout
    watchdog = threading.Timer(_TIMEOUT_S, process.kill)
    watchdog.start()
    try:
        with suppress(BrokenPipeError):
            print(f'{command} (format t "\\n{_END}\\n") (fflush nil)', file=process.stdin, flush=True)
        return list(takewhile(lambda line: line.endswith("\n") and line != f"{_END}\n", process.stdout))
    finally:
        watchdog.cancel()


def _stop(process: subprocess.Popen[str]) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()


def _safe(word: str) -> str:
    """A word that Festival cannot take is in the user's lexicon, and needs only a placeholder here."""
    return "".join(c for c in word if c in "abcdefghijklmnopqrstuvwxyz'").strip("'") or "thing"


def _word(token: Token, line: str) -> Word:
    rows = [part.split() for part in line.split("|")[1:]]
    syllables = tuple(Syllable(tuple(row[3:]), row[0] != "0", row[1] != "0") for row in rows if row[3:])
    tone = rows[-1][2]
    return Word(syllables, part_of_speech(token.text), token.mark, tone if tone in TONES else "other")
