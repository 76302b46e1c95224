//go:build e2e && linux

package e2e

import (
	"debug/elf"
	"path/filepath"
	"runtime"
	"testing"

	"gopkg.in/yaml.v3"
)

// buildahOffline builds with the stand-in for the golang image. It keeps a login in a file, and a push in a folder.
const buildahOffline = `
buildah() {
  case $1 in
  build) buildOffline "${@:2}" ;;
  login) echo "${*:2} $(cat)" >"$OUT/login" ;;
  manifest) echo "${*: -1}" >"$OUT/pushed" && command buildah "${@:1:$#-1}" "oci:$OUT/image" ;;
  *) return 127 ;;
  esac
}
`

func TestReleaseBuildsTheImageForBothProcessors(t *testing.T) {
	source, out := newBuilder(t), newShell(t)
	var workflow struct {
		Jobs struct{ Image struct{ Steps []step } }
	}
	must(t, yaml.Unmarshal([]byte(source.read(".github/workflows/release.yml")), &workflow))
	for name, value := range map[string]string{
		"OUT": out.dir, "REGISTRY": "registry.example.com", "TOKEN": "sample-token", "GITHUB_ACTOR": "ana",
		"GITHUB_REPOSITORY": "Acme/Reaper", "GITHUB_REF_NAME": "v1.2.3+acme",
	} {
		source.set(name, value)
	}
	source.run(buildOffline + buildahOffline + workflow.Jobs.Image.Steps[1].Run)
	wantIn(t, out.read("login"), "registry.example.com sample-token")
	wantIn(t, out.read("pushed"), "docker://registry.example.com/acme/reaper:v1.2.3_acme\n")

	useStore(out)
	for arch, want := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		pulled := unpack(out, out.run(`buildah pull --quiet --arch "$1" oci:image`, arch))
		binary := filepath.Join(pulled.root, "reaper")
		file, err := elf.Open(binary)
		must(t, err)
		must(t, file.Close())
		if file.Machine != want {
			t.Errorf("the image for %s holds a binary for %s", arch, file.Machine)
		}
		if arch == runtime.GOARCH {
			wantIn(t, out.run(`"$1" version`, binary), "1.2.3+acme", source.run("git rev-parse HEAD"))
		}
	}
}
