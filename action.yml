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
  brake:
    description: The most items that may be due for idleness, or `off`, in place of the policy's brake.
  recent:
    description: Only answer people, on the items updated in this time, such as `6h`. Without it, `6h` on an issue_comment event, and a full sweep on any other.
  report-file:
    description: A file for the JSON report. It replaces the text report in the log.
  compare-with:
    description: The path of an older policy, or `builtin`. In place of a sweep, show whose fate differs under the two policies, and write nothing.
  command:
    description: A command to run in place of a sweep, such as `inbox` or `undo --since 2h`. It is split at spaces, and is never shell text.
  cache:
    description: With `true`, keep the binary in the Actions cache. Any workflow that can write that cache can replace the binary.
    default: "false"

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
  restore:
    description: Items on which the reaper took back a write of its own, such as a lock.
    value: ${{ steps.sweep.outputs.restore }}
  remind:
    description: Items given a reminder.
    value: ${{ steps.sweep.outputs.remind }}
  lock:
    description: Items locked.
    value: ${{ steps.sweep.outputs.lock }}
  deferred:
    description: Items that were due, and are left for a later run.
    value: ${{ steps.sweep.outputs.deferred }}
  failed:
    description: Items and targets that failed.
    value: ${{ steps.sweep.outputs.failed }}
  complete:
    description: Whether nothing failed and the sweep ran to its end, `true` or `false`.
    value: ${{ steps.sweep.outputs.complete }}
  items:
    description: The items that were changed, as a JSON list of objects with repo, number, kind, action and url.
    value: ${{ steps.sweep.outputs.items }}
  cache-key:
    description: For cache steps of your own, the key under which to keep the directory `reaper-bin` of the runner's temporary directory.
    value: ${{ steps.source.outputs.key }}

runs:
  using: composite
  steps:
    - name: Name the source
      id: source
      shell: bash
      env:
        CACHE: ${{ inputs.cache }}
      run: |
        shopt -s nocasematch # as the steps' conditions do
        if [[ -n $CACHE && $CACHE != true && $CACHE != false ]]; then
          echo "::error::The reaper's input cache takes true or false."
          exit 2
        fi

        # The key names the source, so a cached binary of another version is never run.
        cd "$GITHUB_ACTION_PATH" || exit
        sum=(sha256sum)
        command -v sha256sum >/dev/null || sum=(shasum -a 256)
        source=$(find main.go go.mod go.sum policy.yaml lifecycle -type f -exec "${sum[@]}" {} + | LC_ALL=C sort | "${sum[@]}")
        echo "key=reaper-$RUNNER_OS-$RUNNER_ARCH-${source:0:32}" >>"$GITHUB_OUTPUT"

    # Where an owner demands hashes, a tag would stop the whole action, even in a step that is skipped.
    - name: Restore the binary
      id: restore
      if: inputs.cache == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/reaper-bin
        key: ${{ steps.source.outputs.key }}

    - name: Build the reaper
      id: build
      shell: bash
      env:
        KEY: ${{ steps.source.outputs.key }}
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto # an older Go fetches the version that go.mod names
        GOWORK: "off"
      run: |
        bin=$RUNNER_TEMP/reaper-bin
        if [[ -x $bin/reaper && -f $bin/key && $(<"$bin/key") == "$KEY" ]]; then
          echo "The cached binary is used."
          exit 0
        fi

        if ! command -v go >/dev/null; then
          echo "::error::The reaper is built from source and needs Go 1.21 or later. Add actions/setup-go before this step."
          exit 2
        fi
        # The job may have set these to cross-compile something else.
        unset GOOS GOARCH
        cd "$GITHUB_ACTION_PATH" || exit
        go build -trimpath -buildvcs=false -o "$bin/" .
        echo "$KEY" >"$bin/key"

    # It comes before the sweep, which may fail. GitHub lets a comment's run only read the cache.
    - name: Save the binary
      if: inputs.cache == 'true' && steps.restore.outputs.cache-hit != 'true' && github.event_name != 'issue_comment'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/reaper-bin
        key: ${{ steps.source.outputs.key }}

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
        BRAKE: ${{ inputs.brake }}
        RECENT: ${{ inputs.recent }}
        REPORT_FILE: ${{ inputs.report-file }}
        COMPARE_WITH: ${{ inputs.compare-with }}
        COMMAND: ${{ inputs.command }}
      run: |
        refuse() {
          echo "::error::$1"
          exit 2
        }

        # read splits without expanding patterns, and fails only for reaching the end.
        IFS=$', \t\r\n' read -r -d '' -a targets <<<"$TARGETS" || true
        IFS=$' \t\r\n' read -r -d '' -a command <<<"${COMMAND:-run}" || true

        # For these the binary would print its help, and the job would pass with nothing done.
        if [[ ${command[0]} != [[:alpha:]]* || ${command[0]} == help || ${command[0]} == completion ]]; then
          refuse "The reaper's input command must begin with a command, such as inbox, outcomes, doctor or undo."
        fi
        # The flag would win over the input.
        if [[ " ${command[*]}" == *" --dry-run="* ]]; then
          refuse "Give the reaper the input dry-run, in place of --dry-run= in its command."
        fi
        if [[ -n $COMPARE_WITH ]]; then
          [[ -z $COMMAND ]] || refuse "Give the reaper command or compare-with, not both."
          command=(diff "--from=$COMPARE_WITH")
        fi

        if [[ -n $POLICY && -n $POLICY_FILE ]]; then
          refuse "Give the reaper policy or policy-file, not both."
        fi
        if [[ -n $POLICY ]]; then
          POLICY_FILE=$RUNNER_TEMP/reaper/policy.yaml
          mkdir -p "$RUNNER_TEMP/reaper"
          printf '%s\n' "$POLICY" >"$POLICY_FILE"
        fi

        # An input left out does not undo a REAPER_* variable that the workflow set.
        export REAPER_POLICY=${POLICY_FILE:-$REAPER_POLICY}
        export REAPER_DRY_RUN=${DRY_RUN:-$REAPER_DRY_RUN}
        export REAPER_LIMIT=${LIMIT:-$REAPER_LIMIT}
        export REAPER_BRAKE=${BRAKE:-$REAPER_BRAKE}
        export REAPER_RECENT=${RECENT:-$REAPER_RECENT}

        # An answer looks hours back, so it also serves the comments whose runs GitHub dropped.
        if [[ $GITHUB_EVENT_NAME == issue_comment ]]; then
          REAPER_RECENT=${REAPER_RECENT:-6h}
        fi

        if [[ -n $REPORT_FILE ]]; then
          export REAPER_FORMAT=json
          mkdir -p -- "$(dirname -- "$REPORT_FILE")"
          exec >"$REPORT_FILE"
        fi

        # The runner signals only this process when the job is cancelled.
        exec "$RUNNER_TEMP/reaper-bin/reaper" "${command[@]}" -- "${targets[@]}"
