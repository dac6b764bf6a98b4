# USC-TIMIT: EMA/Data, or one speaker's folder in it such as F1. x grows forwards and y upwards.
# A recording holds five sentences, and is cut at the numbers in its transcript.
# M3's transcripts, usctimit_mri_m3_*, are of other recordings, and are not read.
audio: "**/wav/usctimit_ema_*.wav"
ema: "**/mat/usctimit_ema_*_[0-9]*_[0-9]*.mat"
labels: "**/trans/usctimit_ema_*.trans"
id_pattern: 'usctimit_ema_(?P<speaker>[^_]+)_(?P<sentence>\d+_\d+)'
plane: [x, y]
sensors: [TT, TB, TD, UL, LL, JAW]
