# Runs a profile in shards, and leaves the merged run with its report as the artifact `run-MACHINE`.
name: Measure
on:
  workflow_call:
    inputs:
      config:
        type: string
        required: true
      shards:
        description: A JSON list with one entry for each shard
        type: string
        required: true
      machine:
        description: "`x86-64` or `aarch64`"
        type: string
        default: x86-64
permissions:
  contents: read
jobs:
  shard:
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(inputs.shards) }}
    runs-on: ${{ inputs.machine == 'aarch64' && 'ubuntu-24.04-arm' || 'ubuntu-24.04' }}
    timeout-minutes: 355
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
        with:
          arm: true
      - run: ci/shard.sh "$CONFIG" "$JOB" "$JOBS" runs/shards
        env:
          CONFIG: ${{ inputs.config }}
          JOB: ${{ strategy.job-index }}
          JOBS: ${{ strategy.job-total }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ inputs.machine }}-${{ strategy.job-index }}
          path: runs/shards
          overwrite: true
          retention-days: 7

  merge:
    needs: shard
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/set-up
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-${{ inputs.machine }}-*
          merge-multiple: true
          path: runs/shards
      - run: ci/merge.sh runs/shards runs/merged
      - uses: actions/upload-artifact@v7
        with:
          name: run-${{ inputs.machine }}
          path: runs/merged
          if-no-files-found: error
          overwrite: true
