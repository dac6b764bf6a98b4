# Every named system. `like` copies another condition; docs/conditions.md explains the other keys.

conditions:
  # Ling, Richmond and Yamagishi (2010), from text
  text-mono: {input: text, context: mono}
  text-quin: {input: text, context: quin}
  text-full: {input: text, context: full}
  text-mono-natural: {like: text-mono, durations: natural}
  text-quin-natural: {like: text-quin, durations: natural}
  text-full-natural: {like: text-full, durations: natural}

  # From text and audio
  both-mono: {input: both, context: mono}
  both-quin: {like: both-mono, context: quin}
  both-full: {like: both-mono, context: full}
  both-quin-sc: {like: both-quin, clustering: shared}
  both-full-sc: {like: both-full, clustering: shared}
  both-quin-glb: {like: both-quin, dependency: global}
  both-quin-reg: {like: both-quin, dependency: regression}
  both-mono-8-rounds: {like: both-mono, rounds: 8}

  # From audio
  audio-mono: {input: audio, context: mono, recogniser: triphone, insertion_penalty: 40, beam: 1000}
  audio-quin: {like: audio-mono, context: quin}
  audio-quin-reg: {like: audio-quin, dependency: regression}
  audio-mono-asrmono: {like: audio-mono, recogniser: monophone}
  audio-quin-asrmono: {like: audio-quin, recogniser: monophone}
  audio-quin-reg-asrmono: {like: audio-quin-reg, recogniser: monophone}

  # Ben Youssef, Badin, Bailly and Heracleous (2009): held out, with inheritance
  audio-no-ctx: {input: audio, features: mfcc, context: no-ctx, durations: zscore, recogniser: bigram, rounds: 1}
  audio-l-ctx: {like: audio-no-ctx, context: l-ctx}
  audio-ctx-r: {like: audio-no-ctx, context: ctx-r}
  audio-l-ctx-r: {like: audio-no-ctx, context: l-ctx-r}

  # Without inheritance
  audio-l-ctx-seen: {like: audio-l-ctx, inheritance: false}
  audio-ctx-r-seen: {like: audio-ctx-r, inheritance: false}
  audio-l-ctx-r-seen: {like: audio-l-ctx-r, inheritance: false}

  # Tested on the training set
  audio-no-ctx-closed: {like: audio-no-ctx, inheritance: false, split: closed}
  audio-l-ctx-closed: {like: audio-no-ctx-closed, context: l-ctx}
  audio-ctx-r-closed: {like: audio-no-ctx-closed, context: ctx-r}
  audio-l-ctx-r-closed: {like: audio-no-ctx-closed, context: l-ctx-r}

  # From the original labels, as if recognition were perfect
  labels-no-ctx: {input: text, features: mfcc, context: no-ctx, durations: labels}
  labels-l-ctx: {like: labels-no-ctx, context: l-ctx}
  labels-ctx-r: {like: labels-no-ctx, context: ctx-r}
  labels-l-ctx-r: {like: labels-no-ctx, context: l-ctx-r}
  labels-no-ctx-closed: {like: labels-no-ctx, split: closed}
  labels-l-ctx-closed: {like: labels-l-ctx, split: closed}
  labels-ctx-r-closed: {like: labels-ctx-r, split: closed}
  labels-l-ctx-r-closed: {like: labels-l-ctx-r, split: closed}

  # The paper's future work: the recognised state durations in place of z-scoring
  audio-ctx-r-states: {like: audio-ctx-r, durations: aligned}

  # emaflow's own
  text-best: {input: text, method: network}
  text-best-natural: {like: text-best, durations: natural}
  both-best: {input: both, method: network, encoder: openai/whisper-small}
  audio-best: {input: audio, method: network, encoder: openai/whisper-small}

  # The same without a pretrained encoder, and so without a download
  both-light: {input: both, method: network}
  audio-light: {input: audio, method: network}
