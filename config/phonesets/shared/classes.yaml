# What every phone set shares. A phone set gives each phone its features; ">" parts the features of
# a phone's start from those of its end.

# The phone types of Ling et al. (2010), Table 4, each with its critical articulator.
# A phone's type is the first of its features that is listed here.
types:
  vowel: null
  labial: lower lip
  labiodental: lower lip
  labial-velar: lower lip
  dental: tongue tip
  alveolar: tongue tip
  postalveolar: tongue tip
  palatal: tongue body
  velar: tongue dorsum
  glottal: null

# Features that form no class. They only help to choose the nearest phone for one that training lacked.
other_features: [apical, dark, flap, palatalised, pharyngeal, retroflex, short, syllabic, tap,
  trill, unreleased, unrounded, uvular, voiced]

# The classes that trees ask about, broad ones first: the order breaks ties.
# A phone belongs if it has all the features of any one alternative.
classes:
  vowel: [vowel]
  consonant: [stop, affricate, fricative, nasal, approximant]
  obstruent: [stop, affricate, fricative]
  voiceless: [voiceless]
  coronal: [dental, alveolar, postalveolar]
  lip-consonant: [labial, labiodental]
  dorsal: [palatal, velar, labial-velar]
  rounded: [round]
  lips-active: [labial, labiodental, round]
  tongue-front: [front, palatal]
  tongue-back: [back, velar, labial-velar]
  tongue-high: [high, palatal, velar, labial-velar]
  tongue-free: [labial, labiodental, glottal]
  front-vowel: [front]
  central-vowel: [central]
  back-vowel: [back]
  high-vowel: [high]
  mid-vowel: [mid]
  low-vowel: [low]
  open-vowel: [low, open]
  long-vowel: [long]
  stressed: [stress-1, stress-2]
  closure: [stop, affricate, nasal]
  stop: [stop]
  fricative: [fricative, affricate]
  nasal: [nasal, nasalised]
  approximant: [approximant]
  sibilant: [sibilant]
  labial: [labial]
  alveolar: [alveolar]
  postalveolar: [postalveolar]
  palatal: [palatal]
  velar: [velar]
  high-front: [high front, palatal approximant]
  high-back: [high back, labial-velar]
  rounded-vowel: [vowel round]
  mid-front: [mid front]
  mid-back: [mid back]
  reduced: [reduced]
  liquid: [lateral, rhotic]
  rhotic: [rhotic]
  lateral: [lateral]
  tip-closure: [alveolar stop, alveolar nasal]
  alveolar-sibilant: [alveolar sibilant]
  postalveolar-sibilant: [postalveolar sibilant]
  affricate: [affricate]
  aspirated: [aspirated]
  labiodental: [labiodental]
  dental: [dental]
  labial-stop: [labial stop]
  alveolar-stop: [alveolar stop]
  velar-stop: [velar stop]
