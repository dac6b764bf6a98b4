# USC-TIMIT: one speaker's EMA folder, such as EMA/Data/F1. x grows forwards and y upwards.
# A recording holds five sentences.
audio: "**/wav/usctimit_ema_*.wav"
ema: "**/mat/usctimit_ema_*_[0-9]*_[0-9]*.mat"
labels: "**/trans/usctimit_ema_*.trans"
id_pattern: 'usctimit_ema_(?P<speaker>[^_]+)_(?P<sentence>\d+_\d+)'
plane: [x, y]
sensors: [TT, TB, TD, UL, LL, JAW]
