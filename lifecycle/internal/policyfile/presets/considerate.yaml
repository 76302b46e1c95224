# Only what waits on its author ages: a draft, or an item on which a maintainer had the last word.
# Any words count, so a maintainer's "we will look at it" starts the clock too.

stale: 90d
rotten: 30d
close: 30d

# An exemption takes a stage's label off, so none of these may fit an item labelled needs-info.
exempt:
  - {waiting-on: maintainers, without-labels: [needs-info]}
  - {pinned: true, without-labels: [needs-info]}
  - {milestones: ["*"], without-labels: [needs-info]}
  - {kind: issue, linked-pr: true, without-labels: [needs-info]}
  - {approved: true, without-labels: [needs-info]}
  - {upvotes: 10, without-labels: [needs-info]}
  - {labels: ["*security*"], without-labels: [needs-info]}

# Ask the author a question and set the label needs-info. With no answer, the item closes in 14 days.
# The first four rules ask in the same way, but keep open what people want.
rules:
  - &asked-and-kept
    name: needs-info-upvoted
    match: {labels: [needs-info], upvotes: 10}
    stale: {after: never, label: needs-info}
    rotten: skip
    close: never
    activity-by: [author, maintainers]
    revive: {by: author}
  - {<<: *asked-and-kept, name: needs-info-security, match: {all-labels: [needs-info, "*security*"]}}
  - {<<: *asked-and-kept, name: needs-info-pinned, match: {labels: [needs-info], pinned: true}}
  - {<<: *asked-and-kept, name: needs-info-planned, match: {labels: [needs-info], milestones: ["*"]}}
  - {<<: *asked-and-kept, name: needs-info, match: {labels: [needs-info]}, close: 14d}

reopen-on-comment: [author]

# GitHub shows private members as outsiders, and what they ask would never age. List them:
# maintainers: [a-login]

# Where Prow runs, let it label and close; the reaper then only comments.
# Prow sets no label needs-info for a stage, so the rules above must then be deleted.
# mode: prow
