# The reaper's policy. Every key is optional; one left out has the value shown here.
# `reaper check` says a policy in words, and `reaper plan` shows what it would do.

stale: 90d   # idle this long: labelled lifecycle/stale, with a notice
rotten: 30d  # this long after that notice: lifecycle/rotten, with another (or `skip`)
close: 30d   # this long after that one: closed. Any of the three may be `never`

activity: [comment, review, push, edit, triage]  # what counts, when a person does it
revive: {by: anyone}  # whose activity takes the label off: anyone, author or command
freeze: true          # honor /lifecycle frozen and its label

commands:
  save: [anyone]                  # /lifecycle frozen, /remove-lifecycle, /reopen
  advance: [author, maintainers]  # /lifecycle stale, /lifecycle rotten, /close, unfreezing

limit: 100  # items changed in one run, or `unlimited`; by step, {all: 100, stale: 20}

# Keys that are not set here, by example:
# mode: prow                 # only comment, and let Prow label and close
# repos: [acme, other/tool]  # what to sweep when the command names nothing
# needs-info: needs-info     # the label for a question to the author; no answer closes in 14d
# lock: 365d                 # lock closed items after this long a silence
# brake: 200                 # with more than this due for idleness, only answer people, and fail
# bots: [acme-ci]            # robots with ordinary accounts: their noise is not activity
# exempt:                    # what never ages
#   - labels: [help wanted, good first issue]
