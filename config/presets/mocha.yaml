# MOCHA-TIMIT: the whole corpus, or one speaker's folder such as fsew0_v1.1. x grows backwards and y upwards.
# maps0 has no labels and no velum.
audio: "**/*_[0-9][0-9][0-9].wav"
ema: "**/*_[0-9][0-9][0-9].ema"
labels: "**/*_[0-9][0-9][0-9].lab"
prompts: "**/mocha-timit.txt"
id_pattern: '(?P<speaker>.+)_(?P<sentence>\d+)$'
corrupt: [msak0_118]  # its tongue tip
unit: 0.01mm
sensors: [tt, tb, td, li, ul, ll, v]
# For text exports, which have no header.
columns: [time, present,
  ui_x, li_x, ul_x, ll_x, tt_x, ui_y, li_y, ul_y, ll_y, tt_y,
  tb_x, td_x, v_x, skip, bn_x, tb_y, td_y, v_y, skip, bn_y]
