package lifecycle

import (
	_ "embed"
	"io"

	"github.com/lifecycle-reaper/reaper/lifecycle/internal/policyfile"
)

// builtin is a copy of the policy.yaml at the top of the module, which a package cannot embed.
//
//go:embed builtin.yaml
var builtin []byte

// ParsePolicy reads a policy file. A key that it leaves out has its default. Errors start with name and the line.
// Set the policy's Self to the account that makes the writes, so that its notices count.
func ParsePolicy(name string, yaml io.Reader) (*Policy, error) {
	return wrap(policyfile.Parse(name, yaml, builtin))
}
