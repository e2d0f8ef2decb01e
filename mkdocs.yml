site_name: firth
site_description: Fast, repeatable word vectors from your own corpus
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
hooks: [docs/hooks.py]
exclude_docs: "*.py"
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions:
  - tables
  - toc: {permalink: true}
  - pymdownx.superfences
  - pymdownx.snippets: {check_paths: true}
nav:
  - Home: index.md
  - Tutorials:
      - first-hour.md
      - tutorial-speeches.md
      - documents.md
      - recommending.md
      - tutorial-glove.md
      - tutorial-swedish.md
  - How to:
      - corpora.md
      - metadata.md
      - training.md
      - large-runs.md
      - queries.md
      - comparing.md
      - evidence.md
      - pages.md
      - formats.md
      - migrating.md
      - pytorch.md
      - gpu.md
      - cluster.md
  - Methods:
      - methods/hybrid.md
      - methods/cbow.md
      - methods/skipgram.md
      - methods/glove.md
      - methods/svd.md
  - Reference:
      - reference/python.md
      - reference/command.md
      - platforms.md
      - glossary.md
      - benchmarks.md
      - design.md
