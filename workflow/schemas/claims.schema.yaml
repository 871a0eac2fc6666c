$schema: "https://json-schema.org/draft/2020-12/schema"
description: config/claims.yaml. docs/papers.md explains each key.
type: object
additionalProperties: false
required: [papers, optional_rivals, caveats, claims]
properties:
  papers:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      required: [name, method]
      properties: {name: {type: string}, method: {type: string}}
  optional_rivals: {$ref: "#/$defs/names"}
  caveats: {type: object, additionalProperties: {type: string}}
  claims:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      required: [paper, figure, statement, published, datasets, checks]
      properties:
        paper: {type: string}
        figure: {type: string}
        statement: {type: string}
        published: {type: string}
        note: {type: string}
        needs: {type: string}
        datasets: {$ref: "#/$defs/names"}
        accepts: {$ref: "#/$defs/names"}
        pooled_from_depth: {type: number}
        where: {$ref: "#/$defs/selector", unevaluatedProperties: false}
        checks: {type: array, minItems: 1, items: {$ref: "#/$defs/check"}}
$defs:
  names: {type: array, items: {type: string}}
  patterns: {type: [string, array], items: {type: string}}
  selector:
    type: object
    properties:
      suite: {type: string}
      condition: {$ref: "#/$defs/patterns"}
      method: {$ref: "#/$defs/patterns"}
      test: {$ref: "#/$defs/patterns"}
      metric: {$ref: "#/$defs/patterns"}
      stratum: {$ref: "#/$defs/patterns"}
  check:
    $ref: "#/$defs/selector"
    unevaluatedProperties: false
    dependentRequired: {is: [versus], times_at_least: [versus], near: [within]}
    properties:
      at_least: {type: number}
      at_most: {type: number}
      above: {type: number}
      below: {type: number}
      not_above: {type: number}
      not_below: {type: number}
      excludes: {type: number}
      near: {type: number}
      within: {type: number, minimum: 0}
      in_any_stratum: {type: boolean}
      status: {const: failed}
      versus: {$ref: "#/$defs/selector", unevaluatedProperties: false}
      is: {enum: [better, worse, no_worse, higher, lower, same_strata]}
      times_at_least: {type: number}
      margin: {type: number, minimum: 0}
      margin_share: {type: number, minimum: 0}
      losses_allowed: {type: integer, minimum: 0}
      rivals_need: {type: string}
