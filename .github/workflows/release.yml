name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions: {}

jobs:
  archives:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions: {contents: write}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # for the list of changes since the last tag
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false # other workflows can write a cache
      - uses: goreleaser/goreleaser-action@v7
        with:
          version: v2.11.2 # as in .ci/tools.sh
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ github.token }}

  image:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions: {contents: read, packages: write}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Build and push the image
        env:
          REGISTRY: ghcr.io
          TOKEN: ${{ github.token }}
        run: |
          # A registry takes no capitals in a name, and no + in a tag.
          image=$REGISTRY/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME//+/_}
          # Some versions of buildah do not set BUILDPLATFORM for FROM, and would need an emulator.
          buildah build --platform linux/amd64,linux/arm64 --build-arg BUILDPLATFORM=linux/amd64 --manifest "$image" \
            --build-arg "VERSION=${GITHUB_REF_NAME#v}" --build-arg "COMMIT=$(git rev-parse HEAD)" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          buildah login --username "$GITHUB_ACTOR" --password-stdin "$REGISTRY" <<<"$TOKEN"
          buildah manifest push --all "$image" "docker://$image"
