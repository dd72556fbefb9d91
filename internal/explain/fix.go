package explain

import (
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v3"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/explain/mend"
	"conseqa.dev/conseqa-operator/internal/text"
)

func mendNode(lead string, found *mend.Mend) *node {
	if found == nil {
		return leaf(lead + "no edit to the declared facts proves this. The obstacles say what else can change.")
	}
	section := leaf(lead + "the verifier proves it after " + text.Count(len(found.Edits), "edit") + ".")
	for _, edit := range found.Edits {
		section.add(leaf(edit.Object.String()+": set "+edit.Field+" to "+flowYAML(edit.Value), "True only if: "+edit.Reality))
	}
	costs := leaf("It costs no other proof.")
	if len(found.Costs) > 0 {
		costs = leaf(bad("It costs " + text.Count(len(found.Costs), "other proof") + ":"))
	}
	for _, lost := range found.Costs {
		costs.add(leaf(requirementLine(lost.Object, lost.Requirement, lost.Claim)))
	}
	return section.add(costs, leaf(doubt("Change the real system too")+", not just the declaration: a proof from a false fact is worth nothing."))
}

func requirementLine(ref v1alpha1.ObjectRef, name, claim string) string {
	return ref.String() + ": " + text.Plain(name) + " (" + claim + ")"
}

// flowYAML writes a value on one line, quoted only where YAML needs it.
func flowYAML(value json.RawMessage) string {
	var root yaml.Node
	if err := yaml.Unmarshal(value, &root); err != nil {
		return text.Plain(string(value))
	}
	var unquote func(*yaml.Node)
	unquote = func(n *yaml.Node) {
		if n.Kind == yaml.ScalarNode && n.Tag == "!!str" {
			_ = n.Encode(n.Value) // a string always encodes
		}
		for _, child := range n.Content {
			unquote(child)
		}
	}
	unquote(&root)
	line, _ := yaml.Marshal(&root) // so does a tree that was just parsed
	return text.Plain(strings.TrimSpace(string(line)))
}
