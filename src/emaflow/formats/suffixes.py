"""The file names that may hold each kind of data, the preferred first. Readers go by content."""

AUDIO = (".wav", ".flac", ".sph", ".nist", ".aiff", ".aif", ".ogg", ".opus", ".mp3", ".mat")
EMA = (".ema", ".est", ".pos", ".txy", ".csv", ".tsv", ".mat", ".npy", ".txt")
LABELS = (".lab", ".textgrid", ".phn", ".trans", ".mlf", ".rec", ".segs", ".utt", ".mat", ".txt")
