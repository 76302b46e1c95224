# Only what waits on its author ages: a maintainer asked something and has had no answer,
# or it is a contributor's draft. `reaper explain` says whose move an item is.

stale: 90d
rotten: 30d
close: 30d

exempt:
  - waiting-on: maintainers
  - pinned: true
  - milestones: ["*"]
  - {kind: issue, linked-pr: true}
  - approved: true
  - upvotes: 10
  - labels: ["*security*"]

# Ask the author a question and set this label. Their answer takes it off.
# With no answer the item closes in 14 days, unless it is exempt.
needs-info: needs-info

reopen-on-comment: [author]

# Where Prow runs, let it label and close; the reaper then only comments.
# Delete the key needs-info first, since Prow cannot take that label off.
# mode: prow
