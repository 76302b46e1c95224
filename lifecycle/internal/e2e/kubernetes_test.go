//go:build e2e && linux

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/github/githubtest"
)

const (
	installStep = "4. Install"
	planStep    = "5. Read a plan"
	firstJob    = "first-plan"
)

func TestKubernetesPage(t *testing.T) {
	registry, commit := buildImage(t)

	t.Run("image", func(t *testing.T) {
		img := unpack(registry.on(t), "registry.example.com/reaper:v1")
		files := registry.on(t).run(`cd "$1" && find . ! -type d | sort`, img.root)
		if want := "./etc/ssl/certs/ca-certificates.crt\n./reaper"; files != want {
			t.Errorf("the image holds:\n%s\nwant:\n%s", files, want)
		}
		version, err := img.command(t, "version").CombinedOutput()
		must(t, err)
		wantIn(t, string(version), "commit "+commit)
	})

	for _, story := range []struct {
		name   string
		follow func(*testing.T, node, page)
	}{
		{"cronjob", plansThenWrites},
		{"retries", retriesStatus1ButNot2},
		{"github-app", signsInAsApp},
		{"shards", shardsShareTheRepositories},
		{"serve", servesProbesAndSweeps},
	} {
		t.Run(story.name, func(t *testing.T) {
			n := node{cluster: startCluster(t), registry: registry.on(t), hub: newBacklog(t)}
			docs := n.page("kubernetes.md")
			n.prepare(docs, githubtest.Token)
			story.follow(t, n, docs)
		})
	}
}

func (n node) letItWrite(docs page) { n.applyDiff(docs.block("6. Let it write", "diff", 0)) }

func (n node) wantOutcome(job, want string) {
	n.t.Helper()
	if got := n.outcome(job); got != want {
		n.t.Errorf("the Job %s ended with %s, want %s", job, got, want)
	}
}

func plansThenWrites(t *testing.T, n node, docs page) {
	exempt := n.hub.addIssue("acme/app", 100).Label(githubtest.Member("max"), githubtest.DaysAgo(100), "help wanted")
	n.run(docs.commands(installStep))
	n.run(docs.commands(planStep))
	p := n.pending(1)[0]
	wantIn(t, n.finish(p, 0), "idle 100 days")
	n.wantOutcome(firstJob, "CompletionsReached")
	n.hub.wantOnlyRead(t)
	wantDeadlineAfterEveryTry(t, n, p)
	if got := n.field("cronjob/reaper", ".spec.concurrencyPolicy"); got != "Forbid" {
		t.Errorf("concurrencyPolicy is %s, want Forbid", got)
	}

	n.letItWrite(docs)
	n.run(docs.commands(installStep))
	n.run("kubectl -n reaper create job second --from=cronjob/reaper")
	n.finish(n.pending(1)[0], 0)
	wantStale(t, n.hub.idle)
	wantUntouched(t, n.hub.recent, exempt)
}

func wantDeadlineAfterEveryTry(t *testing.T, n node, p pod) {
	var job struct {
		Spec struct{ BackoffLimit, ActiveDeadlineSeconds float64 }
	}
	n.get(&job, "job", firstJob)
	_, rest, _ := strings.Cut(strings.Join(p.Spec.Containers[0].Args, " "), "--timeout=")
	text, _, _ := strings.Cut(rest, " ")
	timeout, err := time.ParseDuration(text)
	must(t, err)
	if timeout.Seconds()*(job.Spec.BackoffLimit+1) >= job.Spec.ActiveDeadlineSeconds {
		t.Errorf("%+v leaves no room for each try's --timeout=%s", job.Spec, timeout)
	}
}

func retriesStatus1ButNot2(t *testing.T, n node, docs page) {
	n.write("k8s/base/policy.yaml", "repos: [acme/gone]\n")
	n.run(docs.commands(installStep))
	n.run(docs.commands(planStep))
	n.finish(n.pending(1)[0], 1)
	n.hub.Repo("acme/gone")
	n.finish(n.pending(1)[0], 0)
	n.wantOutcome(firstJob, "CompletionsReached")

	n.write("k8s/base/policy.yaml", "repos: [acme]\nrotton: 30d\n")
	n.run(docs.commands(installStep))
	n.run("kubectl -n reaper create job misspelt --from=cronjob/reaper")
	wantIn(t, n.finish(n.pending(1)[0], 2), "policy.yaml:2")
	n.wantOutcome("misspelt", "PodFailurePolicy")
	if pods := n.pods("--selector=job-name=misspelt"); len(pods) != 1 {
		t.Errorf("the Job made %d Pods, want one", len(pods))
	}
}

func signsInAsApp(t *testing.T, n node, docs page) {
	n.run("kubectl -n reaper delete secret reaper-token")
	n.set("APP_ID", githubtest.ClientID)
	n.write("app-key.pem", string(n.hub.InstallApp("acme")))
	n.letItWrite(docs)
	n.run(docs.commands("A GitHub App"))
	n.run(docs.commands(planStep))
	n.finish(n.pending(1)[0], 0)
	wantStale(t, n.hub.idle)
}

func shardsShareTheRepositories(t *testing.T, n node, docs page) {
	due := []*githubtest.Item{n.hub.idle}
	for i := range 11 {
		due = append(due, n.hub.addIssue(fmt.Sprintf("acme/tool-%d", i), 100))
	}
	n.letItWrite(docs)
	n.run(docs.commands("Shards"))
	n.run(docs.commands(planStep))
	for _, p := range n.pending(3) {
		// At the shipped pace these writes would take minutes.
		p.Spec.Containers[0].Args = append(p.Spec.Containers[0].Args, "--write-interval=0")
		n.hub.ResetUsage()
		n.finish(p, 0)
		if n.hub.Usage().Writes == 0 {
			t.Errorf("%s had no share of the work", p.Metadata.Name)
		}
	}
	n.wantOutcome(firstJob, "CompletionsReached")
	wantStale(t, due...)
}

func servesProbesAndSweeps(t *testing.T, n node, docs page) {
	n.run(docs.commands(installStep))
	n.letItWrite(docs)
	n.edit("k8s/overlays/serve/deployment.yaml", "17 3 * * *", "@every 2s")
	n.run(docs.commands("A long-running server"))
	if got := n.run("kubectl -n reaper get cronjobs -o name"); got != "" {
		t.Errorf("%s would sweep beside the Deployment", got)
	}
	if got := n.field("deployment/reaper", ".spec.strategy.type"); got != "Recreate" {
		t.Errorf("the strategy is %s, want Recreate", got)
	}

	// The Pod has no network of its own here, so its port moves to loopback.
	p := n.pending(1)[0]
	c, address := p.Spec.Containers[0], freeAddress(t)
	port := c.Ports[0]
	listen := slices.Index(c.Args, fmt.Sprintf("--listen=:%d", port.ContainerPort))
	if listen < 0 {
		t.Fatalf("%q do not listen on the port %+v", c.Args, port)
	}
	c.Args[listen] = "--listen=" + address
	running := n.start(p)

	waitFor(t, "a sweep in the metrics", func() bool {
		return strings.Contains(fetch(address, "/metrics"), `reaper_actions_total{action="stale"} 1`)
	})
	wantIn(t, fetch(address, "/metrics"), "reaper_last_success_timestamp_seconds", "reaper_answer_sweeps_total 1")
	for _, check := range []probe{c.LivenessProbe, c.ReadinessProbe} {
		if check.HTTPGet.Port != port.Name || !strings.HasPrefix(fetch(address, check.HTTPGet.Path), "200 ") {
			t.Errorf("the probe %+v would fail", check)
		}
	}
	wantStale(t, n.hub.idle)
	if status := running.stop(syscall.SIGTERM); status != 0 {
		t.Errorf("exit status %d after SIGTERM, want 0", status)
	}
}

// fetch returns the status line and the body, or the error.
func fetch(address, path string) string {
	resp, err := (&http.Client{Timeout: 5 * time.Second}).Get("http://" + address + path)
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return err.Error()
	}
	return resp.Status + "\n" + string(body)
}
