# The hooks check whole folders, so that a shard is seen with its index.
- id: tensorgate
  name: check model files
  description: Builds this version of tensorgate once, and checks the folders in `args`.
  language: python
  entry: tensorgate check --quiet
  args: [.]
  pass_filenames: false
  # pre-commit passes over a commit that only removes files or adds links, and either can break a model.
  always_run: true
- id: tensorgate-installed
  name: check model files
  description: Checks the folders in `args` with the tensorgate that is on the path.
  language: system
  entry: tensorgate check --quiet
  args: [.]
  pass_filenames: false
  always_run: true
