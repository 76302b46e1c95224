# Every key of the first release. This file must keep its meaning: add new samples beside it.
repos: [acme, other/tool, other/sdk-*]
exclude: [acme/sandbox-*]
limit: 25
bots: [acme-ci]
reapers: ["old-app[bot]"]
maintainers: [sample-maintainer]
commands: {save: [author, maintainers], advance: [maintainers]}
reopen-on-comment: [author]
mode: direct

stale: {after: 60 days, label: Stale, message: "Quiet for {{.IdleDays}} days.", add-labels: [quiet], remove-labels: [active]}
rotten: {after: 2w, label: Rotten, message: "Closing on {{.CloseDate}}.", add-labels: [very quiet], remove-labels: [quiet]}
close: {after: 36h, reason: completed, delete-branch: true, message: Closing., add-labels: [reaped], remove-labels: [very quiet]}
activity: [comment, review, push]
freeze: true
revive: {by: author, message: Thanks., add-labels: [active], remove-labels: [quiet, very quiet]}

exempt:
  - labels: [help wanted, good first issue]
  - {kind: pr, draft: true}
  - {all-labels: [a, b], without-labels: [c], upvotes: 10}
  - {assignees: ["*"], milestones: ["v2*"], types: [Epic], pinned: false, linked-pr: true}
  - {created-after: 2020-01-01, created-before: 2021-01-01, waiting-on: maintainers}
ignore:
  - {authors: ["renovate[bot]"], repos: [acme/app]}

rules:
  - name: needs-info
    match: {kind: issue, labels: [triage/needs-information]}
    stale: 14
    rotten: skip
    close: never
    activity: [comment]
    freeze: false
    revive: {by: command, message: ""}
