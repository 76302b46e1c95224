//go:build e2e && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

const (
	cronJobPod    = ".spec.jobTemplate.spec.template.spec"
	deploymentPod = ".spec.template.spec"
	violation     = `PodSecurity "restricted:latest"`
)

// A namespace only warns about a workload and refuses only Pods, so this tries
// both, and then a loosened copy of each to show that the checks bite.
func TestRestrictedNamespaceAdmitsEveryOverlay(t *testing.T) {
	control := startCluster(t)
	control.prepare(control.page("kubernetes.md"), githubtest.Token)
	for _, overlay := range []string{"shards", "serve"} {
		control.run(`cp -R "k8s/overlays/$1" "k8s/overlays/$1-as-app"`, overlay)
		control.edit("k8s/overlays/"+overlay+"-as-app/kustomization.yaml", "../../base", "../github-app")
	}

	for _, dir := range append([]string{"k8s", "k8s/base"}, strings.Fields(control.run("echo k8s/overlays/*"))...) {
		t.Run(strings.ReplaceAll(dir, "/", "-"), func(t *testing.T) {
			c := cluster{control.on(t)}
			const strictly = "kubectl -n reaper --warnings-as-errors --validate=strict apply "
			c.write("all.yaml", c.run(`kubectl kustomize "$1"`, dir))
			c.run(strictly + "-f all.yaml")
			t.Cleanup(func() { c.run("kubectl -n reaper delete -f all.yaml") })

			object, path := "cronjob/reaper", cronJobPod
			if strings.Contains(dir, "serve") {
				object, path = "deployment/reaper", deploymentPod
			}
			spec := c.field(object, path)
			wantIn(t, spec, `{"name":"REAPER_DRY_RUN","value":"true"}`, `"automountServiceAccountToken":false`,
				`"readOnlyRootFilesystem":true`)
			asApp := strings.Contains(spec, "reaper-app")
			if asApp != strings.HasSuffix(dir, "app") || asApp == strings.Contains(spec, "reaper-token") {
				t.Errorf("the Pod has the wrong credentials: %s", spec)
			}
			wantIn(t, spec, `"name":"`+c.field("configmaps", `.items[?(@.data.policy\.yaml)].metadata.name`)+`"`)
			c.write("pod.json", fmt.Sprintf(
				`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}, "spec": %s}`, spec))
			c.run(strictly + "--dry-run=server -f pod.json")

			c.edit("all.yaml", "allowPrivilegeEscalation: false", "allowPrivilegeEscalation: true")
			c.edit("pod.json", `"allowPrivilegeEscalation":false`, `"allowPrivilegeEscalation":true`)
			verdicts := map[string]string{"all.yaml": "Warning: would violate ", "pod.json": "forbidden: violates "}
			for file, verdict := range verdicts {
				out, status := c.try(strictly + "--dry-run=server -f " + file)
				wantIn(t, out, verdict+violation)
				if status == 0 {
					t.Errorf("the loosened %s passed", file)
				}
			}
		})
	}
}
