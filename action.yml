name: tensorgate
description: Checks untrusted model files without running anything in them.
inputs:
  paths:
    description: The files and folders to check, one on each line.
    default: .
  arguments:
    description: Further arguments of `tensorgate check`, one on each line.
    default: ""
  sarif:
    description: A file for the report as SARIF, which then does not go to the log.
    default: ""
  command:
    description: A tensorgate that is already installed. Without it, this version is built.
    default: ""
runs:
  using: composite
  steps:
    # The inputs go through the environment, so that no shell reads them as code.
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/tools/action/run"'
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_COMMAND: ${{ inputs.command }}
