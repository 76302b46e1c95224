package lifecycle

import (
	"bytes"
	"os"
	"testing"
)

func TestTheCopyOfTheBuiltInPolicyIsTheSame(t *testing.T) {
	top, err := os.ReadFile("../policy.yaml")
	if err != nil || !bytes.Equal(top, builtin) {
		t.Errorf("copy policy.yaml to lifecycle/builtin.yaml; they differ (%v)", err)
	}
}
