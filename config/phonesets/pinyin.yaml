# Mandarin initials and finals, with or without tone digits. v is ü; ii and iii are the vowels of si and shi.
digits: tone
targetless: []
phones:
  "a": vowel low central
  "o": vowel mid back round
  "e": vowel mid back
  "i": vowel high front
  "u": vowel high back round
  "v": vowel high front round
  "ii": vowel high central apical
  "iii": vowel high central apical rhotic
  "er": vowel mid central rhotic
  "ai": vowel low central long > vowel high front
  "ei": vowel mid front long > vowel high front
  "ao": vowel low back long > vowel high back round
  "ou": vowel mid back round long > vowel high back round
  "an": vowel low central long > alveolar nasal
  "en": vowel mid central long > alveolar nasal
  "ang": vowel low back long > velar nasal
  "eng": vowel mid back long > velar nasal
  "ong": vowel high back round long > velar nasal
  "ia": vowel high front long > vowel low central
  "ie": vowel high front long > vowel mid front open
  "iao": vowel high front open long > vowel high back round
  "iou": vowel high front long > vowel high back round
  "iu": vowel high front long > vowel high back round
  "ian": vowel high front open long > alveolar nasal
  "iang": vowel high front open long > velar nasal
  "ing": vowel high front long > velar nasal
  "iong": vowel high front round long > velar nasal
  "ua": vowel high back round long > vowel low central
  "uo": vowel high back round long > vowel mid back round
  "uai": vowel high back round open long > vowel high front
  "uei": vowel high back round long > vowel high front
  "ui": vowel high back round long > vowel high front
  "uan": vowel high back round open long > alveolar nasal
  "uen": vowel high back round long > alveolar nasal
  "un": vowel high back round long > alveolar nasal
  "uang": vowel high back round open long > velar nasal
  "ueng": vowel high back round open long > velar nasal
  "ve": vowel high front round long > vowel mid front open
  "van": vowel high front round open long > alveolar nasal
  "vn": vowel high front round long > alveolar nasal
  "in": vowel high front long > alveolar nasal
  "b": labial stop voiceless
  "p": labial stop voiceless aspirated
  "d": alveolar stop voiceless
  "t": alveolar stop voiceless aspirated
  "g": velar stop voiceless
  "k": velar stop voiceless aspirated
  "z": alveolar affricate sibilant voiceless
  "c": alveolar affricate sibilant voiceless aspirated
  "zh": postalveolar affricate sibilant rhotic voiceless
  "ch": postalveolar affricate sibilant rhotic voiceless aspirated
  "j": palatal affricate sibilant voiceless
  "q": palatal affricate sibilant voiceless aspirated
  "m": labial nasal
  "f": labiodental fricative voiceless
  "n": alveolar nasal
  "l": alveolar approximant lateral
  "s": alveolar fricative sibilant voiceless
  "w": labial-velar approximant round
  "y": palatal approximant
  "sh": postalveolar fricative sibilant voiceless rhotic
  "r": postalveolar approximant rhotic
  "x": palatal fricative sibilant voiceless
  "h": velar fricative voiceless
