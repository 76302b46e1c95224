# Only what waits on its author ages: a draft, or an item on which a maintainer had the last word.
# Any words count, so a maintainer's "we will look at it" starts the clock too.

stale: 90d
rotten: 30d
close: 30d

exempt:
  - waiting-on: maintainers
  - pinned: true
  - milestones: ["*"]
  - {kind: issue, linked-pr: true}

reopen-on-comment: [author]

# GitHub shows private members as outsiders, and what they ask would never age. List them:
# maintainers: [a-login]

# Where Prow runs, let it label and close; the reaper then only comments:
# mode: prow
