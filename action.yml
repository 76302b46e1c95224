name: Lifecycle reaper
description: Marks idle issues and pull requests stale, then rotten, then closes them.
branding: {icon: clock, color: gray-dark}

inputs:
  token:
    description: The token to sweep with. The workflow's own reaches only its repository.
    default: ${{ github.token }}
  targets:
    description: Owners, repositories or items, separated by spaces, commas or lines. Without any, the policy's repos, else this repository.
  policy:
    description: The policy as text, which needs no checkout.
  policy-file:
    description: The path of the policy, or `builtin`. Without this or `policy`, policy.yaml in the workspace.
  dry-run:
    description: With `true`, report what would be done and write nothing.
  limit:
    description: The most items to change, in place of the policy's limit.
  report-file:
    description: A file for the JSON report, which `reaper undo` needs. It replaces the text report in the log.

outputs:
  stale:
    description: Items marked stale.
    value: ${{ steps.sweep.outputs.stale }}
  rotten:
    description: Items marked rotten.
    value: ${{ steps.sweep.outputs.rotten }}
  close:
    description: Items closed.
    value: ${{ steps.sweep.outputs.close }}
  revive:
    description: Items made fresh again.
    value: ${{ steps.sweep.outputs.revive }}
  freeze:
    description: Items frozen.
    value: ${{ steps.sweep.outputs.freeze }}
  reopen:
    description: Items reopened.
    value: ${{ steps.sweep.outputs.reopen }}
  deferred:
    description: Items that were due, and are left for a later run.
    value: ${{ steps.sweep.outputs.deferred }}
  failed:
    description: Items and targets that failed.
    value: ${{ steps.sweep.outputs.failed }}
  complete:
    description: Whether nothing failed and the sweep ran to its end, `true` or `false`.
    value: ${{ steps.sweep.outputs.complete }}

runs:
  using: composite
  steps:
    - name: Build the reaper
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto # an older Go fetches the version that go.mod names
        GOWORK: "off"
      run: |
        if ! command -v go >/dev/null; then
          echo "::error::The reaper is built from source and needs Go 1.21 or later. Add actions/setup-go before this step."
          exit 2
        fi
        # The job may have set these to cross-compile something else.
        unset GOOS GOARCH
        go build -C "$GITHUB_ACTION_PATH" -trimpath -buildvcs=false -o "$RUNNER_TEMP/reaper/" .

    - name: Sweep
      id: sweep
      shell: bash
      # Inputs come as variables: pasted into the script, they would run as code.
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        TARGETS: ${{ inputs.targets }}
        POLICY: ${{ inputs.policy }}
        POLICY_FILE: ${{ inputs.policy-file }}
        DRY_RUN: ${{ inputs.dry-run }}
        LIMIT: ${{ inputs.limit }}
        REPORT_FILE: ${{ inputs.report-file }}
      run: |
        if [[ -n $POLICY && -n $POLICY_FILE ]]; then
          echo "::error::Give the reaper policy or policy-file, not both."
          exit 2
        fi
        if [[ -n $POLICY ]]; then
          POLICY_FILE=$RUNNER_TEMP/reaper/policy.yaml
          printf '%s\n' "$POLICY" >"$POLICY_FILE"
        fi

        # An input left out does not undo a REAPER_* variable that the workflow set.
        export REAPER_POLICY=${POLICY_FILE:-$REAPER_POLICY}
        export REAPER_DRY_RUN=${DRY_RUN:-$REAPER_DRY_RUN}
        export REAPER_LIMIT=${LIMIT:-$REAPER_LIMIT}

        if [[ -n $REPORT_FILE ]]; then
          export REAPER_FORMAT=json
          mkdir -p -- "$(dirname -- "$REPORT_FILE")"
          exec >"$REPORT_FILE"
        fi

        # read splits without expanding patterns, and fails only for reaching the end.
        IFS=$', \t\r\n' read -r -d '' -a targets <<<"$TARGETS" || true

        # The runner signals only this process when the job is cancelled.
        exec "$RUNNER_TEMP/reaper/reaper" run -- "${targets[@]}"
