package policyfile

import (
	"embed"
	"fmt"
	"strings"
)

//go:embed presets
var presets embed.FS

// PresetNames lists the presets. The first is the built-in policy.
var PresetNames = []string{"default", "kubernetes", "openshift", "considerate", "patient"}

// Preset returns the text of a ready-made policy.
func Preset(name string, builtin []byte) ([]byte, error) {
	name = strings.ToLower(name)
	if name == PresetNames[0] {
		return builtin, nil
	}
	text, err := presets.ReadFile("presets/" + name + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("unknown preset %q; %s", name, suggest(name, PresetNames))
	}
	return text, nil
}
