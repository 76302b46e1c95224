//go:build e2e && linux

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// A pod holds the fields that a node acts on.
type pod struct {
	Metadata struct {
		Name   string
		Labels map[string]string
	}
	Spec struct {
		SecurityContext struct{ RunAsUser, RunAsGroup, FsGroup uint32 }
		Containers      []container
		Volumes         []volume
	}
}

type container struct {
	Name, Image  string
	Args         []string
	Env          []variable
	VolumeMounts []struct{ Name, MountPath string }
	Ports        []struct {
		Name          string
		ContainerPort int
	}
	LivenessProbe, ReadinessProbe probe
}

type probe struct{ HTTPGet struct{ Path, Port string } }

type variable struct {
	Name, Value string
	ValueFrom   struct {
		SecretKeyRef *struct{ Name, Key string }
		FieldRef     *struct{ FieldPath string }
	}
}

type volume struct {
	Name              string
	ConfigMap, Secret *struct {
		Name, SecretName string
		DefaultMode      fs.FileMode
	}
}

// A node stands in for the kubelet. It runs a Pod's container in a chroot of
// its image, with the variables and files that the API server holds for it.
type node struct {
	cluster
	registry *shell
	hub      *backlog
}

// command returns the image's entry point, to be run as the image's user.
func (i image) command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	var user syscall.Credential
	if _, err := fmt.Sscanf(i.User, "%d:%d", &user.Uid, &user.Gid); err != nil || user.Uid == 0 {
		t.Fatalf("the image's user is %q, want numbers that are not root's", i.User)
	}
	cmd := exec.Command(i.Entrypoint[0], slices.Concat(i.Entrypoint[1:], args)...)
	cmd.Dir, cmd.Env = "/", i.Env
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: i.root, Credential: &user}
	return cmd
}

func (n node) start(p pod) *process {
	n.t.Helper()
	c, security := p.Spec.Containers[0], p.Spec.SecurityContext
	img := unpack(n.registry, c.Image)
	if user := fmt.Sprintf("%d:%d", security.RunAsUser, security.RunAsGroup); user != img.User {
		n.t.Errorf("the Pod runs as %s, and the image as %s", user, img.User)
	}
	for _, mount := range c.VolumeMounts {
		at := slices.IndexFunc(p.Spec.Volumes, func(v volume) bool { return v.Name == mount.Name })
		n.mount(p.Spec.Volumes[at], filepath.Join(img.root, mount.MountPath), security.FsGroup)
	}

	env := []string{"GITHUB_GRAPHQL_URL=" + n.hub.url}
	args := slices.Clone(c.Args)
	for _, v := range c.Env {
		value := n.resolve(p, v)
		env = append(env, v.Name+"="+value)
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "$("+v.Name+")", value)
		}
	}
	cmd := img.command(n.t, args...)
	cmd.Env = append(cmd.Env, env...)
	cmd.SysProcAttr.Credential.Groups = []uint32{security.FsGroup}
	return start(n.t, cmd)
}

// finish runs a Job's Pod to its end, tells the API server, and returns the log.
func (n node) finish(p pod, wantStatus int) string {
	n.t.Helper()
	running := n.start(p)
	status, phase := running.wait(), "Succeeded"
	if status != wantStatus {
		n.t.Fatalf("%s: exit status %d, want %d", p.Metadata.Name, status, wantStatus)
	}
	if status != 0 {
		phase = "Failed"
	}
	patch := fmt.Sprintf(
		`{"status": {"phase": %q, "containerStatuses": [{"name": %q, "state": {"terminated": {"exitCode": %d}}}]}}`,
		phase, p.Spec.Containers[0].Name, status)
	n.run(`kubectl -n reaper patch pod "$1" --subresource=status --type=merge --patch "$2"`, p.Metadata.Name, patch)
	return running.output()
}

func (n node) resolve(p pod, v variable) string {
	n.t.Helper()
	if ref := v.ValueFrom.SecretKeyRef; ref != nil {
		return string(n.secret(ref.Name)[ref.Key])
	}
	if ref := v.ValueFrom.FieldRef; ref != nil {
		label := strings.TrimSuffix(strings.TrimPrefix(ref.FieldPath, "metadata.labels['"), "']")
		return p.Metadata.Labels[label]
	}
	return v.Value
}

func (n node) secret(name string) map[string][]byte {
	var secret struct{ Data map[string][]byte }
	n.get(&secret, "secret", name)
	return secret.Data
}

// mount writes a volume's files as the kubelet does: they are root's, in the Pod's group.
func (n node) mount(v volume, dir string, group uint32) {
	n.t.Helper()
	must(n.t, os.MkdirAll(dir, 0o755))
	write := func(name string, data []byte, mode fs.FileMode) {
		must(n.t, os.WriteFile(filepath.Join(dir, name), data, mode))
		must(n.t, os.Chown(filepath.Join(dir, name), 0, int(group)))
	}
	switch {
	case v.Secret != nil:
		for name, data := range n.secret(v.Secret.SecretName) {
			write(name, data, v.Secret.DefaultMode)
		}
	case v.ConfigMap != nil:
		var config struct{ Data map[string]string }
		n.get(&config, "configmap", v.ConfigMap.Name)
		for name, text := range config.Data {
			write(name, []byte(text), v.ConfigMap.DefaultMode)
		}
	default:
		n.t.Fatalf("the volume %s is neither the policy nor a Secret", v.Name)
	}
}
