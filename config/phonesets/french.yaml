# French in IPA, as in Ben Youssef et al. (2009). The uvular counts as a velar.
targetless: ["ə"]
phones:
  "i": vowel high front
  "y": vowel high front round
  "u": vowel high back round
  "e": vowel mid front
  "ø": vowel mid front round
  "o": vowel mid back round
  "ɛ": vowel mid front open
  "œ": vowel mid front round open
  "ɔ": vowel mid back round open
  "ə": vowel mid central reduced
  "a": vowel low central
  "ɑ": vowel low back
  "ɛ̃": vowel mid front open nasalised
  "œ̃": vowel mid front round open nasalised
  "ɔ̃": vowel mid back round open nasalised
  "ɑ̃": vowel low back nasalised
  "p": labial stop voiceless
  "b": labial stop
  "m": labial nasal
  "f": labiodental fricative voiceless
  "v": labiodental fricative
  "w": labial-velar approximant round
  "t": alveolar stop voiceless
  "d": alveolar stop
  "s": alveolar fricative sibilant voiceless
  "z": alveolar fricative sibilant
  "n": alveolar nasal
  "l": alveolar approximant lateral
  "ʃ": postalveolar fricative sibilant voiceless
  "ʒ": postalveolar fricative sibilant
  "j": palatal approximant
  "k": velar stop voiceless
  "g": velar stop
  "ɡ": velar stop
  "ŋ": velar nasal
  "ɥ": palatal approximant round
  "ɲ": palatal nasal
  "ʁ": velar fricative rhotic
