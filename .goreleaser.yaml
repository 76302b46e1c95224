version: 2
project_name: reaper

builds:
  - env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }} -X main.commit={{ .FullCommit }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]

archives:
  - name_template: "reaper_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE, README*, policy.yaml, docs, k8s]
    format_overrides:
      - {goos: windows, formats: [zip]}

checksum:
  name_template: checksums.txt

release:
  prerelease: auto # for a tag such as v1.2.0-rc.1
