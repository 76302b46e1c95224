# How this project sweeps itself; see workflows/reaper.yml.
stale: 90d
rotten: 30d
close: 30d

exempt:
  - labels: [help wanted, good first issue]
  - {kind: pr, waiting-on: maintainers}
