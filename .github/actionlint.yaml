paths:
  .github/workflows/reaper.yml:
    ignore:
      # actionlint does not know this key yet. An end-to-end test checks it.
      - unexpected key "queue" for "concurrency" section
