# shellcheck shell=bash
# Installs the tools of .ci/run outside the tree, and exports PATH and the paths
# of GitHub's schemas. Source it in bash to run one of the checks by hand.

# By name only: Debian's archive drops a version when the next one comes.
install_from_debian() {
  local name missing=()
  for name in "$@"; do
    command -v "$name" >/dev/null || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_from_conda_forge() {
  local prefix=$1
  shift
  [[ -f $prefix/pins && $(<"$prefix/pins") == "$*" ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on PATH. Install it (https://mamba.readthedocs.io); it fetches $*." >&2
    return 1
  fi
  rm -rf "$prefix"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" &&
    echo "$*" >"$prefix/pins"
}

install_from_npm() {
  local prefix=$1
  shift
  npm install --prefix "$prefix" --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error "$@"
}

install_tools() {
  local home=${XDG_CACHE_HOME:-$HOME/.cache}/reaper-ci
  mkdir -p "$home/npm" || return

  install_from_debian buildah chromium || return
  install_from_conda_forge "$home/conda" \
    act=0.2.87 \
    actionlint=1.7.12 \
    etcd=3.4.16 \
    golangci-lint=2.12.2 \
    goreleaser=2.11.2 \
    kubernetes-client=1.34.3 \
    kubernetes-server=1.34.3 \
    shellcheck=0.11.0 || return
  install_from_npm "$home/npm" \
    @octokit/graphql-schema@16.0.0 \
    older-schema@npm:@octokit/graphql-schema@15.26.1 || return

  export PATH=$home/conda/bin:$PATH
  export REAPER_TEST_SCHEMA=$home/npm/node_modules/@octokit/graphql-schema/schema.graphql
  export REAPER_TEST_OLDER_SCHEMA=$home/npm/node_modules/older-schema/schema.graphql
}

install_tools
