$schema: https://json-schema.org/draft/2020-12/schema
description: One system, and how it is tested. See docs/conditions.md.
type: object
additionalProperties: false
properties:
  like:
    description: A condition whose settings this one starts from.
    type: string
  input: {enum: [text, audio, both]}
  method: {enum: [hmm, network]}
  features: {enum: [lsf, mfcc]}
  context: {enum: [mono, quin, full, no-ctx, l-ctx, ctx-r, l-ctx-r]}
  clustering: {enum: [separate, shared]}
  dependency: {enum: [none, global, regression]}
  durations: {enum: [predicted, natural, aligned, zscore, labels]}
  recogniser: {enum: [none, monophone, triphone, bigram]}
  rounds: {type: integer, minimum: 1, maximum: 50}
  inheritance: {type: boolean}
  bigram: {enum: [training, corpus]}
  bigram_scale: {type: number, minimum: 0}
  insertion_penalty: {type: number}
  beam: {type: number, exclusiveMinimum: 0}
  encoder: {type: [string, "null"]}
  adapt_from: {type: [string, "null"]}
  classes:
    type: object
    additionalProperties: false
    properties:
      vowels: {type: integer, minimum: 1, maximum: 30}
      consonants: {type: integer, minimum: 1, maximum: 30}
      given:
        type: [array, "null"]
        items: {type: array, items: {type: string}, minItems: 1}
      targetless:
        type: [array, "null"]
        items: {type: string}
  training:
    type: object
    additionalProperties: false
    properties:
      initial_passes: {type: integer, minimum: 0}
      monophone_passes: {type: integer, minimum: 1}
      context_passes: {type: integer, minimum: 1}
      dependent_passes: {type: integer, minimum: 1}
      mdl_factor: {type: number, exclusiveMinimum: 0}
      min_leaf_frames: {type: number, minimum: 1}
      transform_prior_frames: {type: number, minimum: 0}
      network_effort: {type: number, exclusiveMinimum: 0}
  split:
    type: object
    additionalProperties: false
    properties:
      kind: {enum: [list, fraction, closed, kfold, none]}
      test_fraction: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
      folds: {type: integer, minimum: 2, maximum: 100}
      seed: {type: integer, minimum: 0}
      train_share: {type: number, exclusiveMinimum: 0, maximum: 1}
      train_count: {type: [integer, "null"], minimum: 1}
