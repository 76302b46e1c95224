//go:build e2e && linux

package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net"
	"path/filepath"
	"testing"
)

// A cluster is a control plane with no nodes, and a shell in a clone whose kubectl reaches it.
type cluster struct{ *shell }

func startCluster(t *testing.T) cluster {
	t.Helper()
	needs(t, "etcd", "kube-apiserver", "kube-controller-manager", "kubectl")
	state := newShell(t)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	keyBlock := &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}
	state.write("accounts.key", string(pem.EncodeToMemory(keyBlock)))
	token := rand.Text()
	state.write("tokens.csv", token+",admin,admin,system:masters\n")

	etcd, peers := "http://"+freeAddress(t), "http://"+freeAddress(t)
	start(t, state.command("etcd", "--data-dir=etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peers, "--initial-advertise-peer-urls="+peers, "--initial-cluster=default="+peers))

	address := freeAddress(t)
	host, port, err := net.SplitHostPort(address)
	must(t, err)
	start(t, state.command("kube-apiserver", "--etcd-servers="+etcd, "--cert-dir=certs",
		"--bind-address="+host, "--advertise-address="+host, "--secure-port="+port, "--endpoint-reconciler-type=none",
		"--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--service-cluster-ip-range=10.0.0.0/24",
		"--service-account-issuer=https://"+address,
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key"))

	c := cluster{newClone(t)}
	kubeconfig := filepath.Join(state.dir, "kubeconfig")
	c.set("KUBECONFIG", kubeconfig)
	c.run(`kubectl config set-cluster test --server="https://$1" --certificate-authority="$2"
		kubectl config set-credentials admin --token="$3"
		kubectl config set-context test --cluster=test --user=admin
		kubectl config use-context test`, address, filepath.Join(state.dir, "certs", "apiserver.crt"), token)
	waitFor(t, "the API server", func() bool { return c.succeeds("kubectl get --raw /readyz") })

	start(t, state.command("kube-controller-manager",
		"--kubeconfig="+kubeconfig, "--leader-elect=false", "--secure-port=0",
		"--controllers=serviceaccount-controller,job-controller,deployment-controller,replicaset-controller"))
	return c
}

// prepare follows the page up to the install, so that the namespace admits Pods.
func (c cluster) prepare(docs page, token string) {
	c.t.Helper()
	c.set("GITHUB_TOKEN", token)
	c.write("k8s/base/policy.yaml", docs.block("2. Write the policy", "yaml", 0))
	c.run(docs.commands("3. Make the namespace and the Secret"))
	waitFor(c.t, "the namespace's account", func() bool {
		return c.succeeds("kubectl -n reaper get serviceaccount default")
	})
}

func (c cluster) succeeds(script string) bool {
	_, status := c.try(script)
	return status == 0
}

// get decodes what `kubectl get` finds in the namespace.
func (c cluster) get(into any, args ...string) {
	c.t.Helper()
	must(c.t, json.Unmarshal([]byte(c.run(`kubectl -n reaper get -o json "$@"`, args...)), into))
}

// field returns the value at a JSONPath of one object.
func (c cluster) field(object, path string) string {
	c.t.Helper()
	return c.run(`kubectl -n reaper get "$1" -o "jsonpath={$2}"`, object, path)
}

func (c cluster) pods(selectors ...string) []pod {
	c.t.Helper()
	var list struct{ Items []pod }
	c.get(&list, append([]string{"pods"}, selectors...)...)
	return list.Items
}

// pending waits until that many Pods wait for a node.
func (c cluster) pending(count int) (pods []pod) {
	c.t.Helper()
	waitFor(c.t, "Pods", func() bool {
		pods = c.pods("--field-selector=status.phase=Pending")
		return len(pods) == count
	})
	return pods
}

// outcome waits for the Job's end, and returns its reason.
func (c cluster) outcome(job string) (reason string) {
	c.t.Helper()
	waitFor(c.t, "the end of "+job, func() bool {
		reason = c.field("job/"+job,
			`.status.conditions[?(@.type=="Complete")].reason}{.status.conditions[?(@.type=="Failed")].reason`)
		return reason != ""
	})
	return reason
}
