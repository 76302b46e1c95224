# The lifecycle of the Kubernetes project.

stale: 90d
rotten: 30d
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
