name: Set up kembench
description: Installs the tools and puts kembench on the PATH.
inputs:
  arm:
    description: "`true` installs the ARM compilers and emulators too"
    default: "false"
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NO_ARM: ${{ inputs.arm == 'true' && '0' || '1' }}
      run: |
        make setup-reproduce
        echo "$PWD/.venv/bin" >>"$GITHUB_PATH"
