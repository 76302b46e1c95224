# Keys to add to the preset `kubernetes`, to come closer to that project's triage robot
# (kubernetes/test-infra at 9cd5798).
# Put these rules before the preset's own, and these reminders after the preset's own.
# The last reminder needs Prow, or whichever bot answers its commands.
#
# The reminders differ from the robot's jobs in these ways:
# - The shortest wait is an hour. The first two jobs wait 5 minutes.
# - The API job skips a pull request that is in the review project. No selector knows projects.
# - A stale, rotten or frozen item gets no reminder.

repos: [kubernetes, kubernetes-sigs, kubernetes-client, kubernetes-csi]
# The robot marks nothing in these. An excluded repository gets no reminders either.
exclude: [kubernetes-sigs/kind, kubernetes/steering]

rules:
  - name: kubectl-issues  # these rot, but never close
    match: {repos: [kubernetes/kubectl], kind: issue}
    close: never
  - name: agent-sandbox-pull-requests
    match: {repos: [kubernetes-sigs/agent-sandbox], kind: pr}
    stale: 30d
    rotten: skip
    close: 15d
    freeze: false

mode: prow
reminders:
  - name: api-review
    match:
      repos: [kubernetes]
      kind: pr
      base: [master]
      labels: [kind/api-change]
      without-labels: [api-review, needs-rebase, do-not-merge/hold, do-not-merge/work-in-progress]
    after: 1h
    repeat: never
    message: This changes an API. When it is ready, please ask for an API review.
  - name: stable-metrics
    match: {repos: [kubernetes], kind: pr, base: [master], labels: [area/stable-metrics]}
    after: 1h
    repeat: never
    message: This touches stable metrics. Please check it against their rules.
  - name: cla
    match: {kind: pr, without-labels: ["cncf-cla: yes", "cncf-cla: no"]}
    after: 1d
    repeat: 1d
    message: |
      There is no CLA label here yet, so the check runs again.

      /check-cla
      /easycla
