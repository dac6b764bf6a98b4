# Haskins Production Rate Comparison: the whole corpus, or one speaker's folder such as F01.
# x grows forwards and y upwards.
# Each file holds the audio, the EMA, the text and the phones. ML and JAWL are off the midline.
audio: &recordings "**/*_B[0-9]*_S[0-9]*_R[0-9]*.mat"
ema: *recordings
labels: *recordings
id_pattern: '(?P<speaker>[^_]+)_(?P<sentence>B\d+_S\d+)_R\d+(?:_(?P<rate>[NF]))?'
palate: "**/*_palate.mat"
plane: [x, z]
sensors: [TR, TB, TT, UL, LL, JAW]
