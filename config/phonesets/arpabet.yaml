# ARPAbet, as in CMUdict, Festival and TIMIT: in either case, with or without stress digits.
any_case: true
digits: stress
targetless: ["ax", "ah0"]
phones:
  "iy": vowel high front long
  "ih": vowel high front
  "ey": vowel mid front long > vowel high front long
  "eh": vowel mid front open
  "ae": vowel low front
  "aa": vowel low back long
  "ao": vowel mid back round open long
  "ow": vowel mid back round long > vowel high back round long
  "uh": vowel high back round
  "uw": vowel high back round long
  "ah": vowel mid central open
  "ax": vowel mid central reduced
  "er": vowel mid central rhotic long
  "ay": vowel low central long > vowel high front long
  "aw": vowel low central long > vowel high back round long
  "oy": vowel mid back round open long > vowel high front long
  "ah0": vowel mid central reduced
  "ix": vowel high central reduced
  "axr": vowel mid central rhotic reduced
  "ax-h": vowel mid central reduced voiceless
  "ux": vowel high central round long
  "p": labial stop voiceless
  "b": labial stop
  "m": labial nasal
  "f": labiodental fricative voiceless
  "v": labiodental fricative
  "w": labial-velar approximant round
  "th": dental fricative voiceless
  "dh": dental fricative
  "t": alveolar stop voiceless
  "d": alveolar stop
  "s": alveolar fricative sibilant voiceless
  "z": alveolar fricative sibilant
  "n": alveolar nasal
  "l": alveolar approximant lateral
  "r": alveolar approximant rhotic
  "sh": postalveolar fricative sibilant voiceless
  "zh": postalveolar fricative sibilant
  "ch": postalveolar affricate sibilant voiceless
  "jh": postalveolar affricate sibilant
  "y": palatal approximant
  "k": velar stop voiceless
  "g": velar stop
  "ng": velar nasal
  "hh": glottal fricative voiceless
  "em": labial nasal syllabic
  "en": alveolar nasal syllabic
  "el": alveolar approximant lateral syllabic
  "eng": velar nasal syllabic
  "dx": alveolar stop flap
  "nx": alveolar nasal flap
  "hv": glottal fricative
  "q": glottal stop voiceless
  "pcl": labial stop voiceless unreleased
  "bcl": labial stop unreleased
  "tcl": alveolar stop voiceless unreleased
  "dcl": alveolar stop unreleased
  "kcl": velar stop voiceless unreleased
  "gcl": velar stop unreleased
