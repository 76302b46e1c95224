# Closes only after a whole year of silence. Fewer closes are regretted, and the backlog stays larger.

stale: 305d
rotten: 30d
close: 30d

# Where Prow runs, let it label and close; the reaper then only comments:
# mode: prow
