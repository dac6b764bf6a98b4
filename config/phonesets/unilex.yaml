# Unilex, as in Ling et al. (2010), Table 4, and MOCHA-TIMIT.
targetless: ["@"]
phones:
  "ii": vowel high front long
  "i": vowel high front
  "ei": vowel mid front long > vowel high front long
  "e": vowel mid front open
  "a": vowel low front
  "aa": vowel low back long
  "oo": vowel mid back round open long
  "ou": vowel mid back round long > vowel high back round long
  "u": vowel high back round
  "uu": vowel high back round long
  "uh": vowel mid central open
  "@": vowel mid central reduced
  "ai": vowel low central long > vowel high front long
  "ow": vowel low central long > vowel high back round long
  "oi": vowel mid back round open long > vowel high front long
  "iy": vowel high front reduced
  "uw": vowel high back round reduced
  "o": vowel low back round
  "@r": vowel mid central long
  "@@": vowel mid central long
  "@@r": vowel mid central long
  "i@": vowel high front long > vowel mid central long
  "eir": vowel mid front open long > vowel mid central long
  "ur": vowel high back round long > vowel mid central long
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
  "h": glottal fricative voiceless
  "m!": labial nasal syllabic
  "n!": alveolar nasal syllabic
  "l!": alveolar approximant lateral syllabic
  "lw": alveolar approximant lateral dark
