# mngu0, day 1: the folder that holds the unpacked ema_basic, wav_16kHz, lab and ema_filesets packages.
# x grows backwards and y upwards. The ema_norm package is not in mm, and is not read.
audio: "**/*wav_16kHz*/**/mngu0_s1_[0-9]*.wav"
ema: "**/*ema_basic*/**/mngu0_s1_[0-9]*.ema"
# For linguistic contexts, set labels to "**/*_lab*/**/*.utt".
labels: "**/*_lab*/**/mngu0_s1_[0-9]*.lab"
test_list: "**/testfiles.txt"
# The lists name a sentence once, where the packages hold its parts: 0440 stands for 0440a and 0440b.
id_pattern: 'mngu0_s1_(?P<sentence>\d+)'
unit: cm
plane: [y, z]
sensors: [T3, T2, T1, jaw, upperlip, lowerlip]
