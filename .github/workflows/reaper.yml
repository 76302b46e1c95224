name: Reaper
on:
  schedule: [{cron: "17 3 * * *"}]
  issue_comment: {types: [created]}
  workflow_dispatch: {inputs: {dry-run: {type: boolean, default: true}}}
permissions: {contents: read, issues: write, pull-requests: write}
# Only the newest answer waits, so that answers cannot fill the queue.
concurrency: reaper-${{ github.event.comment.user.type == 'User' && 'answer' || github.run_id }}
jobs:
  sweep:
    if: github.event.comment.user.type != 'Bot'
    concurrency: # one writer at a time
      group: reaper
      queue: max
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          policy-file: .github/policy.yaml
          dry-run: ${{ inputs.dry-run }}
          cache: true
