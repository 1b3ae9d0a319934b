site_name: Chunkana
theme: readthedocs
validation:
  anchors: warn
  omitted_files: warn
nav:
  - index.md
  - configuration.md
  - guarantees.md
  - metadata.md
  - renderers.md
  - converted.md
  - hierarchy.md
  - scale.md
  - adapters.md
  - langchain.md
  - llamaindex.md
  - passages.md
  - vault.md
  - recipes.md
  - migration.md
  - limits.md
  - benchmarks.md
