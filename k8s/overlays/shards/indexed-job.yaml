# To change the number of shards, change every 3 in this file.
- {op: add, path: /spec/jobTemplate/spec/completionMode, value: Indexed}
- {op: add, path: /spec/jobTemplate/spec/completions, value: 3}
- {op: add, path: /spec/jobTemplate/spec/parallelism, value: 3}

# Each shard has its own retry, and one that fails does not stop the others.
- {op: move, from: /spec/jobTemplate/spec/backoffLimit, path: /spec/jobTemplate/spec/backoffLimitPerIndex}
- {op: replace, path: /spec/jobTemplate/spec/podFailurePolicy/rules/0/action, value: FailIndex}

- op: add
  path: /spec/jobTemplate/spec/template/spec/containers/0/args/-
  value: --shard=$(JOB_COMPLETION_INDEX)/3

# The shards share one account, so together they keep the pace of one Pod.
- op: add
  path: /spec/jobTemplate/spec/template/spec/containers/0/args/-
  value: --write-interval=3s
