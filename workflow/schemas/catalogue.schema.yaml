$schema: https://json-schema.org/draft/2020-12/schema
description: config/datasets.yaml, once `each` is expanded. docs/datasets.md explains the keys.
type: object
propertyNames: {pattern: "^[A-Za-z0-9_]+$"}
additionalProperties:
  type: object
  additionalProperties: false
  required: [title, citation, data, stand_in]
  oneOf: [{required: [files]}, {required: [from]}]
  properties:
    title: {$ref: "#/$defs/text"}
    citation: {$ref: "#/$defs/text"}
    note: {$ref: "#/$defs/text"}
    data: {enum: [original, stand_in]}
    collection: {$ref: "#/$defs/text"}
    stand_in: {$ref: "#/$defs/texts", contains: {const: pbmc68k}}

    group: {$ref: "#/$defs/text"}
    sample: {$ref: "#/$defs/text"}
    batch: {$ref: "#/$defs/text"}
    depth: {$ref: "#/$defs/text"}
    amount: {$ref: "#/$defs/text"}
    suite_defaults: {type: object, additionalProperties: {type: object}}
    homogeneous: {$ref: "#/$defs/text"}
    contrast: {$ref: "#/$defs/texts", oneOf: [{maxItems: 0}, {minItems: 2, maxItems: 2}]}
    from: {$ref: "#/$defs/text"}
    subset: {$ref: "#/$defs/selection"}
    qc:
      oneOf:
        - const: normalisr
        - type: object
          propertyNames: {enum: [cell_counts, cell_genes, gene_cells, gene_share]}
          additionalProperties: {type: number, minimum: 0}

    download_mb: {type: number}
    files:
      type: object
      required: [counts]
      additionalProperties:
        oneOf: [{$ref: "#/$defs/file"}, {type: array, items: {$ref: "#/$defs/file"}}]
    layout: {enum: [matrices, r_objects, sceptre, adamson, gasperini, islam, zeisel, allele_sum]}
    read:
      type: object
      additionalProperties: false
      properties:
        orientation: {enum: [genes_by_cells, cells_by_genes]}
        layer: {$ref: "#/$defs/text"}
        spikes: {const: keep}
        genes: {const: common}
        keep_genes: {$ref: "#/$defs/text"}
        labelled_only: {type: boolean}
        labels_in_order: {$ref: "#/$defs/text"}
    objects:
      type: object
      required: [counts]
      propertyNames: {enum: [counts, cells, genes, spikes, molecules, guide_counts, guide_targets, pairs]}
      additionalProperties: {$ref: "#/$defs/text_or_mapping"}
    cell_names: {$ref: "#/$defs/text"}
    columns:
      type: object
      additionalProperties: {oneOf: [{$ref: "#/$defs/text"}, {$ref: "#/$defs/texts"}]}
    from_names: {type: object, additionalProperties: {$ref: "#/$defs/text_or_mapping"}}
    markers: {type: object, additionalProperties: {$ref: "#/$defs/text"}}
    shape:
      type: object
      propertyNames: {enum: [genes, cells]}
      additionalProperties: {type: integer}
    checks:
      type: array
      items:
        type: object
        additionalProperties: false
        required: [count, expected]
        properties:
          count: {enum: [cells, genes, total, nonempty_cells, detected_genes, guides]}
          where: {$ref: "#/$defs/selection"}
          expected: {type: integer}

$defs:
  text: {type: string, minLength: 1}
  texts: {type: array, items: {$ref: "#/$defs/text"}}
  text_or_mapping:
    oneOf: [{$ref: "#/$defs/text"}, {type: object, additionalProperties: {$ref: "#/$defs/text"}}]
  selection:
    type: object
    additionalProperties: {type: array, minItems: 1, items: {type: [string, number]}}
  address: {type: string, pattern: "^(GS[EM][0-9]+[^/]+|github:[^@]+@[^:]+:.+|https://.+)$"}
  file:
    oneOf:
      - $ref: "#/$defs/address"
      - type: object
        additionalProperties: false
        required: [address]
        properties:
          address: {$ref: "#/$defs/address"}
          else: {$ref: "#/$defs/address"}
          sha256: {type: string, pattern: "^[0-9a-f]{64}$"}
          members: {$ref: "#/$defs/text"}
      - type: object
        additionalProperties: false
        required: [accession]
        properties:
          accession: {type: string, pattern: "^GS[EM][0-9]+$"}
          samples: {$ref: "#/$defs/texts"}
          file: {$ref: "#/$defs/text"}
