"""The file names that may hold each kind of data, the preferred first. Readers go by content."""

AUDIO = (
    *(".wav", ".wave", ".bwf", ".rf64", ".w64", ".flac", ".sph", ".nist", ".aiff", ".aif", ".aifc"),
    *(".caf", ".au", ".snd", ".wv", ".ogg", ".oga", ".opus", ".spx", ".mp3", ".mp2", ".mpga", ".m4a"),
    *(".m4b", ".aac", ".wma", ".amr", ".awb", ".gsm", ".ac3", ".weba", ".mka", ".3ga"),
    *(".webm", ".mp4", ".m4v", ".mov", ".mkv", ".3gp", ".3gpp", ".3g2", ".avi", ".wmv", ".ogv"),
    *(".mpg", ".mpeg", ".mts", ".mat"),
)
EMA = (".ema", ".est", ".pos", ".txy", ".csv", ".tsv", ".mat", ".npy", ".ssff", ".txt")
LABELS = (".lab", ".textgrid", ".phn", ".trans", ".mlf", ".rec", ".segs", ".utt", ".mat", ".txt")
