$schema: https://json-schema.org/draft/2020-12/schema
description: >-
  Where a corpus's files are, and how to read them. Places are relative to the root, and each is a folder,
  a file or a glob pattern. A key replaces the preset's, and null clears it.
type: object
additionalProperties: false
properties:
  root:
    description: The corpus's folder. It may hold a folder for each speaker, and in those one for each session.
    type: [string, "null"]
  preset:
    description: The settings for a public corpus, as downloaded, by the name of a file in config/presets; or a file of yours.
    type: [string, "null"]
    minLength: 1
  name:
    description: The corpus's name in reports and models. The default is its folder's.
    type: [string, "null"]
  audio:
    description: The place of the recordings. The default is audio.
    type: [string, "null"]
    minLength: 1
  ema:
    description: The place of the EMA files. The default is ema.
    type: [string, "null"]
    minLength: 1
  labels:
    description: The place of the label files, or none. The default is labels, if it exists.
    type: [string, "null"]
    minLength: 1
  prompts:
    description: The file of ids and texts, or none. The default is prompts.tsv, if it exists.
    type: [string, "null"]
    minLength: 1
  test_list:
    description: The file of test ids or glob patterns, or none. The default is test.txt, if it exists.
    type: [string, "null"]
    minLength: 1
  palate:
    description: The palate trace, x and y in mm, or none. The default is palate.tsv, if it exists.
    type: [string, "null"]
    minLength: 1
  recordings:
    description: >-
      The table of each id's speaker, session, sentence and other groups, or none. The default is
      recordings.tsv, if it exists.
    type: [string, "null"]
    minLength: 1
  id_pattern:
    description: >-
      A regular expression, sought in each id. Its group "sentence" marks repetitions and finds prompts that
      are listed by number. Its groups "speaker" and "session" tell where the sensors sit. Any other named
      group can be scored and left out.
    type: [string, "null"]
  exclude:
    description: Ids, or glob patterns of ids, to leave out. Quote an id that is a number.
    type: [array, "null"]
    items: {type: string}
  corrupt:
    description: Like exclude, but the ids need not be there. A preset lists its corpus's known faults here.
    type: [array, "null"]
    items: {type: string}
  accept:
    description: The kinds of finding that you have looked into and judge harmless. They become notes.
    type: [array, "null"]
    items: {enum: [lag, rate, foreign-ema, foreign-text, two-groups, plane, not-speech]}
  ema_delay_s:
    description: >-
      By how many seconds the EMA lags the audio; negative if it leads. One number, or a map from ids or glob
      patterns to numbers.
    type: [number, object, "null"]
    minimum: -60
    maximum: 60
    additionalProperties: {type: number, minimum: -60, maximum: 60}
  sensors:
    description: >-
      The sensors to model: a list of their names in the files, or a map from new names to those. A number N
      stands for ChN. The default is every sensor in use.
    type: [array, object, "null"]
    items: {type: [string, integer]}
    minItems: 1
    patternProperties:
      '^\S+$': {type: [string, integer]}
    additionalProperties: false
    minProperties: 1
  plane:
    description: The files' horizontal (front to back) and vertical axes. Files with a z axis need it.
    type: [array, "null"]
    items: {enum: [x, y, z]}
    minItems: 2
    maxItems: 2
    uniqueItems: true
  unit:
    description: The unit of EMA files whose format does not fix one. The default is mm, if the sizes agree.
    enum: [m, cm, mm, 0.1mm, 0.01mm, um, null]
  rate_hz:
    description: The frame rate of the EMA files. It overrides any times that they state.
    type: [number, "null"]
    minimum: 10
    maximum: 5000
  columns:
    description: >-
      A name for each column of EMA files that have no header: SENSOR_x, SENSOR_y, SENSOR_z, time (in seconds),
      present (0 in a missing frame), or any other word for a column to skip. A block of sensors and values stands
      for each of those values of each sensor in turn.
    type: [array, object, "null"]
    additionalProperties: false
    required: &block_keys [sensors, values]
    properties: &block
      sensors: {type: [array, integer], items: {type: string}, minimum: 1, maximum: 99}
      values: {type: array, items: {type: string}, minItems: 2}
    items: {type: [string, object], additionalProperties: false, required: *block_keys, properties: *block}
    minItems: 1
  missing_value:
    description: The number that marks a gap in the EMA files, such as -9999.
    type: [number, "null"]
  audio_channel:
    description: The channel that holds speech, counted from 1. The default is the first that sounds like speech.
    type: [integer, "null"]
    minimum: 1
  tier:
    description: The TextGrid tier of the phones, by name, or by number among the interval tiers.
    type: [string, integer, "null"]
  label_times:
    description: Whether to use the labels' times. If false, the phones are aligned afresh.
    type: [boolean, "null"]
  silences:
    description: Further symbols that mean silence in the labels.
    type: [array, "null"]
    items: {type: string}
  simulated:
    description: Whether results are marked as from simulated data. The default is whether the README's title says so.
    type: [boolean, "null"]
