version: "2"

run:
  build-tags: [e2e]
  timeout: 10m

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - exhaustive
    - gocritic
    - gocyclo
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    gocyclo:
      min-complexity: 15
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    # Closing what was only read, and printing, have no error worth handling.
    presets: [std-error-handling]
    rules:
      # The bound on complexity is for the rules.
      - linters: [gocyclo]
        path-except: ^lifecycle/internal/(base/when|rules)/

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
