# Real data that comes with the installed packages. Keys: docs/config.md.

pbmc68k:
  title: 700 PBMCs, 765 selected genes (scanpy's pbmc68k_reduced)
  citation: Zheng et al. 2017; 10x Genomics, Fresh 68k PBMCs
  data: stand_in
  embedded: pbmc68k
  group: group
  homogeneous: myeloid
  contrast: [lymphoid, myeloid]
