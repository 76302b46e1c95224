# The lifecycle of the Kubernetes project.

stale: {after: 90d, remove-labels: [lifecycle/active]}
rotten: {after: 30d, remove-labels: [lifecycle/active]}
close: 30d

# Where Prow runs, let it label and close; the reaper then only comments:
# mode: prow

exempt:
  - kind: issue
    labels: [help wanted, good first issue, triage/accepted]

rules:
  - name: important  # these rot, but never close
    match:
      kind: issue
      labels: [priority/critical-urgent, priority/important-soon, priority/important-longterm]
    close: never
  - name: pull-requests
    match: {kind: pr}
    freeze: false

# An accepted issue that stays quiet is triaged again. Beside Prow, the last line of the message does that.
reminders:
  - name: retriage-critical
    match: {kind: issue, all-labels: [triage/accepted, priority/critical-urgent], without-labels: [help wanted]}
    after: 30d
    remove-labels: [triage/accepted]
    message: &retriage |
      This issue was accepted, but has been quiet for {{.IdleDays}} days, so it goes back to triage.
      If it still matters, a maintainer can accept it again. This reminder is automatic.

      /remove-triage accepted
  - name: retriage-important
    match: {kind: issue, all-labels: [triage/accepted, priority/important-soon], without-labels: [help wanted]}
    after: 90d
    remove-labels: [triage/accepted]
    message: *retriage
  - name: retriage
    match: {kind: issue, labels: [triage/accepted], without-labels: [help wanted]}
    after: 365d
    remove-labels: [triage/accepted]
    message: *retriage
