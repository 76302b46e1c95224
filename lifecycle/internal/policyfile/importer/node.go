package importer

import (
	"iter"
	"strings"

	"gopkg.in/yaml.v3"
)

// fields yields the keys and values of a mapping, and nothing for any other node.
func fields(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

// field returns the value of a mapping's key, or nil.
func field(node *yaml.Node, name string) *yaml.Node {
	for key, value := range fields(node) {
		if key.Value == name {
			return value
		}
	}
	return nil
}

// elements returns the entries of a sequence, and nil for any other node.
func elements(node *yaml.Node) []*yaml.Node {
	if node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	return node.Content
}

func isNull(node *yaml.Node) bool { return node == nil || node.ShortTag() == "!!null" }

func isScalar(node *yaml.Node) bool { return node != nil && node.Kind == yaml.ScalarNode }

// text returns a scalar as a workflow hands it to an action, and "" for any other node.
func text(node *yaml.Node) string {
	switch {
	case !isScalar(node) || isNull(node):
		return ""
	case node.ShortTag() == "!!bool":
		return strings.ToLower(node.Value)
	}
	return node.Value
}
