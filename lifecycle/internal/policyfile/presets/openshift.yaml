# The lifecycle of the OpenShift project.

stale: 90d
rotten: 30d
close: 30d

revive: {by: command}  # or a push; a comment only restarts the wait

exempt:
  - labels: [tide/merge-blocker]

# Where Prow runs, let it label and close; the reaper then only comments:
# mode: prow
