name: Reaper

on:
  schedule:
    - cron: "17 3 * * *" # off the hour, when GitHub drops fewer runs
  issue_comment:
    types: [created]
  workflow_dispatch:
    inputs:
      dry-run:
        description: Only report what would be done
        type: boolean
        default: true

permissions:
  contents: read # for the commits of a private repository's pull requests
  issues: write
  pull-requests: write

# Answers and full sweeps wait in separate groups, so that neither pushes the other out.
# A run that will not write gets a group of its own.
concurrency:
  group: >-
    reaper-${{ (inputs.dry-run || github.event.comment.user.type == 'Bot') && github.run_id
    || github.event_name == 'issue_comment' && 'answer' || 'sweep' }}

jobs:
  sweep:
    if: github.event.comment.user.type != 'Bot'
    concurrency: # two writers at once could post a notice twice
      group: reaper${{ inputs.dry-run && format('-dry-{0}', github.run_id) || '' }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - id: cache
        uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/reaper-bin
          key: reaper-${{ runner.os }}-${{ runner.arch }}
          restore-keys: reaper-${{ runner.os }}-${{ runner.arch }}-
      - id: reaper
        uses: acme/reaper@main
        with:
          dry-run: ${{ inputs.dry-run }}
          policy: |
            stale: 90d
            rotten: 30d
            close: 30d
            exempt:
              - labels: [help wanted]
      - if: >-
          !cancelled() && github.event_name != 'issue_comment' && steps.reaper.outputs.cache-key
          && steps.reaper.outputs.cache-key != steps.cache.outputs.cache-matched-key
        uses: actions/cache/save@v4
        with:
          path: ${{ runner.temp }}/reaper-bin
          key: ${{ steps.reaper.outputs.cache-key }}
