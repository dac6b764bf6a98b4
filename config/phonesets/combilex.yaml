# The SAMPA symbols of Combilex, as in the labels of mngu0.
targetless: ["@"]
phones:
  "i": vowel high front long
  "I": vowel high front
  "eI": vowel mid front long > vowel high front long
  "E": vowel mid front open
  "a": vowel low front
  "A": vowel low back long
  "O": vowel mid back round open long
  "@U": vowel mid back round long > vowel high back round long
  "U": vowel high back round
  "u": vowel high back round long
  "V": vowel mid central open
  "@": vowel mid central reduced
  "aI": vowel low central long > vowel high front long
  "aU": vowel low central long > vowel high back round long
  "OI": vowel mid back round open long > vowel high front long
  "Q": vowel low back round
  "@@": vowel mid central long
  "o^": vowel mid back round nasalised
  "I@": vowel high front long > vowel mid central long
  "E@": vowel mid front open long > vowel mid central long
  "U@": vowel high back round long > vowel mid central long
  "p": labial stop voiceless
  "b": labial stop
  "m": labial nasal
  "f": labiodental fricative voiceless
  "v": labiodental fricative
  "w": labial-velar approximant round
  "T": dental fricative voiceless
  "D": dental fricative
  "t": alveolar stop voiceless
  "d": alveolar stop
  "s": alveolar fricative sibilant voiceless
  "z": alveolar fricative sibilant
  "n": alveolar nasal
  "l": alveolar approximant lateral
  "r": alveolar approximant rhotic
  "S": postalveolar fricative sibilant voiceless
  "Z": postalveolar fricative sibilant
  "tS": postalveolar affricate sibilant voiceless
  "dZ": postalveolar affricate sibilant
  "j": palatal approximant
  "k": velar stop voiceless
  "g": velar stop
  "N": velar nasal
  "h": glottal fricative voiceless
  "m!": labial nasal syllabic
  "n!": alveolar nasal syllabic
  "l!": alveolar approximant lateral syllabic
  "lw": alveolar approximant lateral dark
