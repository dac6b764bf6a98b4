$schema: https://json-schema.org/draft/2020-12/schema
description: The phone set, and how text becomes phones. See docs/text.md.
type: object
additionalProperties: false
properties:
  phone_set:
    description: A set's name, or a YAML file of your own; auto to recognise it; data to learn classes from the EMA.
    type: string
    default: auto
  front_end:
    description: The program that reads text.
    enum: [builtin, festival]
    default: builtin
  language:
    description: With other, every word must be in the lexicon, and no English rule applies.
    enum: [english, other]
    default: english
  lexicon:
    description: A file with a word and its phones on each line. It comes before CMUdict.
    type: [string, "null"]
    default: null
  phone_map:
    description: The corpus's phones for each of the front end's, parted by spaces; "" drops the phone.
    type: object
    propertyNames: {type: string}
    additionalProperties: {type: string}
    default: {}
