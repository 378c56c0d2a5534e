name: kembench
description: Checks a KEM's known answers and constant time, and compares its outputs and speed with the base commit's.
inputs:
  folder:
    description: The folder with the KEM's `api.h` and C. Give this, `config`, or both.
  name:
    description: What the summary calls that folder, after `ext/`
    default: mine
  config:
    description: A kembench config, whose `[impl.NAME]` tables are all checked
  targets:
    description: Native targets, divided by spaces. By default, the fastest that the runner has.
  base:
    description: The commit, branch or tag to compare with. By default, what the event changes.
  threshold:
    description: The slowdown that counts as a regression
    default: 1%
  undecided:
    description: "`warn` or `fail`, for when the runner is too noisy to decide"
    default: warn
  allow-changed-outputs:
    description: "`true` if the KEM's outputs are meant to differ from the base's"
    default: "false"
  allow-broken-base:
    description: "`true` if the base commit itself does not build or crashes, and this change mends it"
    default: "false"
  token:
    description: Fetches the base if the checkout lacks it. The step that runs the KEM does not get it.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - name: Install kembench
      id: install
      shell: bash
      env:
        INPUT_FOLDER: ${{ inputs.folder }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_TARGETS: ${{ inputs.targets }}
      run: '"$GITHUB_ACTION_PATH/ci/action-install.sh"'

    - name: Restore the upstream sources
      id: crates
      uses: actions/cache/restore@v5
      with:
        path: |
          ${{ steps.install.outputs.registry }}/index
          ${{ steps.install.outputs.registry }}/cache
        key: ${{ steps.install.outputs.crates-key }}

    - name: Restore the builds
      id: builds
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.install.outputs.builds }}
        key: ${{ steps.install.outputs.builds-key }}-${{ github.sha }}
        restore-keys: ${{ steps.install.outputs.builds-key }}-

    # Without a base, the next step still runs the other two checks, and then fails.
    - name: Find the base commit
      id: base
      continue-on-error: true
      shell: bash
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_TOKEN: ${{ inputs.token }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
      run: '"$GITHUB_ACTION_PATH/ci/action-base.sh"'

    - name: Check the KEM
      id: check
      shell: bash
      env:
        INPUT_FOLDER: ${{ inputs.folder }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_TARGETS: ${{ inputs.targets }}
        INPUT_THRESHOLD: ${{ inputs.threshold }}
        INPUT_UNDECIDED: ${{ inputs.undecided }}
        INPUT_ALLOW_CHANGED_OUTPUTS: ${{ inputs.allow-changed-outputs }}
        INPUT_ALLOW_BROKEN_BASE: ${{ inputs.allow-broken-base }}
        BASE_COMMIT: ${{ steps.base.outputs.commit }}
        KEMBENCH_CACHE: ${{ steps.install.outputs.builds }}
      run: '"$GITHUB_ACTION_PATH/ci/action-check.sh"'

    # Both are saved after a failed check too, as the next push is then likely to follow soon.
    - name: Save the upstream sources
      if: ${{ !cancelled() && steps.check.outcome != 'skipped' && steps.crates.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        path: |
          ${{ steps.install.outputs.registry }}/index
          ${{ steps.install.outputs.registry }}/cache
        key: ${{ steps.crates.outputs.cache-primary-key }}

    - name: Save the builds
      if: ${{ !cancelled() && steps.check.outcome != 'skipped' && steps.builds.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.install.outputs.builds }}
        key: ${{ steps.builds.outputs.cache-primary-key }}
