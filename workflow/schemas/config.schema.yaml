$schema: "https://json-schema.org/draft/2020-12/schema"
description: A scnormbench config, after it has been laid over config/config.yaml.
type: object
additionalProperties: false
properties:
  datasets: {$ref: "#/$defs/names"}
  methods: {$ref: "#/$defs/names"}
  suites: {$ref: "#/$defs/names"}
  tests: {$ref: "#/$defs/names"}
  seed: {type: integer, minimum: 0, maximum: 4294967295}
  out: {$ref: "#/$defs/text"}
  cores: {$ref: "#/$defs/count"}
  data_dir: {$ref: "#/$defs/text"}
  stand_ins: {type: boolean}
  time_limit: {$ref: "#/$defs/seconds"}
  path: {$ref: "#/$defs/text"}
  cells: {$ref: "#/$defs/text"}
  orientation: {$ref: "#/$defs/text"}
  layer: {$ref: "#/$defs/text"}
  max_cells: {$ref: "#/$defs/count"}
  group: {$ref: "#/$defs/text"}
  sample: {$ref: "#/$defs/text"}
  batch: {$ref: "#/$defs/text"}
  contrast: {$ref: "#/$defs/pair"}
  design: {$ref: "#/$defs/design"}
  suite_settings: {$ref: "#/$defs/suite_settings"}
  figures:
    description: Figures assembled from the suites' sections, by their path under figures/.
    type: object
    propertyNames: {type: string, pattern: "^[A-Za-z0-9_]+/[A-Za-z0-9_]+$"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [title, panels]
      properties:
        title: {$ref: "#/$defs/text"}
        panels: {type: array, minItems: 1, items: {$ref: "#/$defs/panel"}}
  with_stand_ins:
    description: Laid over the rest when stand_ins is true.
    type: object
    additionalProperties: false
    properties:
      leave_out: {$ref: "#/$defs/names"}
      design: {$ref: "#/$defs/design"}
      suite_settings: {$ref: "#/$defs/suite_settings"}
      method_definitions: {$ref: "#/properties/method_definitions"}
      dataset_definitions: {$ref: "#/properties/dataset_definitions"}
  method_definitions:
    type: object
    propertyNames: {type: string}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        method: {$ref: "#/$defs/text"}
        parameters: {type: object}
        time_limit: {$ref: "#/$defs/seconds"}
  dataset_definitions:
    type: object
    propertyNames: {type: string}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        path: {$ref: "#/$defs/text"}
        cells: {$ref: "#/$defs/text"}
        orientation: {$ref: "#/$defs/text"}
        layer: {$ref: "#/$defs/text"}
        from: {$ref: "#/$defs/text"}
        file: {$ref: "#/$defs/text"}
        simulator: {$ref: "#/$defs/text"}
        parameters: {type: object}
        title: {type: string}
        citation: {type: string}
        data: {enum: [original, stand_in, user]}
        stand_in: {$ref: "#/$defs/names"}
        group: {$ref: "#/$defs/text"}
        sample: {$ref: "#/$defs/text"}
        batch: {$ref: "#/$defs/text"}
        depth: {$ref: "#/$defs/text"}
        amount: {$ref: "#/$defs/text"}
        homogeneous: {$ref: "#/$defs/label"}
        contrast: {$ref: "#/$defs/pair"}
        subset:
          type: object
          additionalProperties: {type: array, minItems: 1, items: {$ref: "#/$defs/label"}}
        max_cells: {$ref: "#/$defs/count"}
        max_genes: {$ref: "#/$defs/count"}
        qc:
          if: {type: string}
          then: {enum: [none, normalisr]}
          else:
            type: object
            additionalProperties: false
            properties:
              cell_counts: {type: number, minimum: 0}
              cell_genes: {type: integer, minimum: 0}
              gene_cells: {type: integer, minimum: 0}
              gene_share: {type: number, minimum: 0, maximum: 1}
        methods: {$ref: "#/$defs/names"}
        suites: {$ref: "#/$defs/names"}
        tests: {$ref: "#/$defs/names"}
        design: {$ref: "#/$defs/design"}
        suite_settings: {$ref: "#/$defs/suite_settings"}
$defs:
  text: {type: string, minLength: 1}
  label: {type: [string, number, boolean]}
  pair: {type: array, minItems: 2, maxItems: 2, uniqueItems: true, items: {$ref: "#/$defs/label"}}
  names: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/text"}}
  count: {type: integer, minimum: 1}
  seconds: {type: number, exclusiveMinimum: 0}
  panel:
    type: object
    additionalProperties: false
    required: [suite, datasets]
    properties:
      suite: {$ref: "#/$defs/text"}
      datasets: {type: array, minItems: 1, items: {type: string, format: regex}}
      pooled_from_depth: {type: number, minimum: 0}
      conditions: {$ref: "#/$defs/names"}
      tests: {$ref: "#/$defs/names"}
      methods: {$ref: "#/$defs/names"}
      sections: {$ref: "#/$defs/names"}
      table: {$ref: "#/$defs/names"}
      needs: {type: object, additionalProperties: {$ref: "#/$defs/text"}}
      note: {$ref: "#/$defs/text"}
  design:
    type: object
    additionalProperties: false
    properties:
      partitions: {$ref: "#/$defs/count"}
      slow_partitions: {$ref: "#/$defs/count"}
      replicates: {$ref: "#/$defs/count"}
      scored_genes: {type: integer, minimum: 10}
      min_detection: {type: number, minimum: 0, exclusiveMaximum: 1}
      max_cells: {type: integer, minimum: 100}
      null_cells: {type: integer, minimum: 100}
      null_genes: {type: integer, minimum: 10}
      null_sigma: {type: number, exclusiveMinimum: 0, maximum: 5}
  suite_settings:
    description: Each suite declares its own settings, and they are checked against it.
    type: object
    additionalProperties:
      type: object
      properties:
        conditions: {$ref: "#/$defs/names"}
        tests: {$ref: "#/$defs/names"}
