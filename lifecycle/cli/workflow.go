package cli

import (
	"os"
	"strings"
)

// actionName is what the workflow has for `uses`. The owner of a copy puts that copy's name here.
const actionName = "acme/reaper@main"

const dailyWorkflow = `name: Reaper
on:
  schedule: [{cron: "17 3 * * *"}]
  workflow_dispatch: {inputs: {dry-run: {type: boolean, default: true}}}
permissions: {contents: read, issues: write, pull-requests: write}
concurrency: reaper
jobs:
  sweep:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: ` + actionName + `
        with:
          policy-file: policy.yaml
          dry-run: ${{ inputs.dry-run }}
`

func printWorkflow() error {
	if strings.HasPrefix(actionName, "acme/") {
		say(actionName + " is a sample; in the workflow, replace it with your own copy of the reaper")
	}
	_, err := os.Stdout.WriteString(dailyWorkflow)
	return failedOutput(err)
}
