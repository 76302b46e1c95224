# A sample: name your own owners or repositories. `reaper init` prints every default.
repos: [acme]

stale: 90d
rotten: 30d
close: 30d
