//go:build e2e && linux

package e2e

import (
	"encoding/json"
	"testing"
)

// makeBuilder stands in for the golang image, which cannot be pulled offline.
// Go is mounted from $GO_COPY, since buildah would copy it again for each build.
const makeBuilder = `
c=$(buildah from scratch)
root=$(buildah mount "$c")
mkdir -p "$root/usr/local/go" "$root/tmp"
cp -RL "$(go env GOROOT)"/{bin,pkg,lib,src,VERSION,go.env} "$GO_COPY"
cp -L --parents /bin/sh $(ldd /bin/sh | grep -o '/[^ ]*') /etc/ssl/certs/ca-certificates.crt "$root"
buildah config --env PATH=/usr/local/go/bin:/bin --env GOPROXY=off --env GOMODCACHE=/modules --env GOCACHE=/cache "$c"
buildah commit --quiet --rm "$c" localhost/builder
`

// buildOffline builds a Dockerfile with no daemon and no network.
const buildOffline = `
buildOffline() {
  command buildah build --isolation chroot --pull-never --build-arg BUILDER=localhost/builder \
    --volume "$GO_COPY:/usr/local/go" --volume "$GOMODCACHE:/modules" --volume "$GOCACHE:/cache" "$@"
}
`

// dockerByBuildah runs the page's commands. A push copies to the node's store.
const dockerByBuildah = buildOffline + `
docker() {
  case $1 in
  build) buildOffline "${@:2}" ;;
  push) buildah push --quiet "$2" "containers-storage:[vfs@$NODE_STORE/root+$NODE_STORE/run]$2" ;;
  *) return 127 ;;
  esac
}
`

// useStore keeps buildah's images in a directory of the test's own.
func useStore(sh *shell) (dir string) {
	store := newShell(sh.t)
	store.write("storage.conf",
		"[storage]\ndriver = 'vfs'\ngraphroot = '"+store.dir+"/root'\nrunroot = '"+store.dir+"/run'\n")
	sh.set("CONTAINERS_STORAGE_CONF", store.dir+"/storage.conf")
	return store.dir
}

// newBuilder returns a clone, whose buildah holds the stand-in for the golang image.
func newBuilder(t *testing.T) *shell {
	needs(t, "buildah")
	hostOutput(t, "go", "mod", "download") // the Dockerfile wants more modules than a build does
	source := newClone(t)
	useStore(source)
	source.set("GO_COPY", t.TempDir())
	source.run(makeBuilder)
	return source
}

// buildImage runs the page's first step, and returns a shell whose buildah holds only what was pushed.
func buildImage(t *testing.T) (registry *shell, commit string) {
	registry, source := newShell(t), newBuilder(t)
	source.set("NODE_STORE", useStore(registry))
	source.run(dockerByBuildah + source.page("kubernetes.md").commands("1. Build the image"))
	return registry, source.run("git rev-parse HEAD")
}

// An image is a fresh copy of one, unpacked.
type image struct {
	root            string
	User            string
	Entrypoint, Env []string
}

func unpack(registry *shell, name string) image {
	registry.t.Helper()
	var inspected struct{ OCIv1 struct{ Config image } }
	must(registry.t, json.Unmarshal([]byte(registry.run(`buildah inspect --type image "$1"`, name)), &inspected))
	unpacked := inspected.OCIv1.Config
	unpacked.root = registry.run(`buildah mount "$(buildah from --pull-never "$1")"`, name)
	return unpacked
}
