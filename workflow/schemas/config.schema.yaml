$schema: https://json-schema.org/draft/2020-12/schema
description: A run of emaflow. See docs/running.md.
type: object
additionalProperties: false
properties:
  corpus: {$ref: corpus.schema.yaml}
  text: {$ref: text.schema.yaml}
  out:
    description: The folder for the results.
    type: string
    minLength: 1
  run:
    description: The conditions to run, as a list or parted by commas.
    type: [array, string, "null"]
    items: {type: string}
    minItems: 1
  skip_unsupported:
    description: Leave out the conditions that the corpus cannot support.
    type: boolean
  conditions:
    type: object
    propertyNames:
      description: letters, digits and . _ + -, as it names files
      type: string
      pattern: '^\w[\w.+-]{0,79}\Z'
    additionalProperties: {$ref: condition}
  engine:
    enum: [auto, hts, builtin]
  hts:
    type: object
    additionalProperties: false
    properties:
      bin_dir:
        description: The folder of the HTK binaries, patched for HTS.
        type: [string, "null"]
      beam:
        description: The pruning of re-estimation and alignment, in nats. The default is 10000.
        type: number
        minimum: 100
  split: {$ref: "condition#/properties/split"}
  training: {$ref: "condition#/properties/training"}
  classes: {$ref: "condition#/properties/classes"}
  learning_curve:
    description: Shares of the training set on which to train each condition again.
    type: array
    items: {type: number, minimum: 0.01, maximum: 0.99}
  degraded_recordings:
    description: Test recordings on which audio systems are also tried with simulated noise, echo and band limits.
    type: integer
    minimum: 0
  force:
    description: Use a results folder that belongs to another corpus.
    type: boolean
  shards:
    description: Jobs per pass of re-estimation, and per condition's predictions.
    type: integer
    minimum: 1
    maximum: 256
