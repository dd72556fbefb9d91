package convert

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// leading is the order in which people write these fields. The rest follow by name.
var leading = []string{
	"name", "namespace", "property", "topicRef", "messages", "boundary", "operation", "type", "poolRef", "delivery", "grouping", "ordering",
}

func rank(key string) int {
	if i := slices.Index(leading, key); i >= 0 {
		return i
	}
	return len(leading)
}

// toNode lays out unstructured content, with lists of words on one line.
func toNode(content any) *yaml.Node {
	switch content := content.(type) {
	case string:
		return stringNode(content)
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range content {
			if _, word := item.(string); word {
				node.Style = yaml.FlowStyle
			}
			node.Content = append(node.Content, toNode(item))
		}
		return node
	case map[string]any:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.SortedFunc(maps.Keys(content), func(a, b string) int {
			return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
		}) {
			node.Content = append(node.Content, stringNode(key), toNode(content[key]))
		}
		return node
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(content)}
}

var (
	bareWord      = regexp.MustCompile(`^[A-Za-z][\w./-]*$`)
	reservedWords = []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
)

// stringNode writes text so that every version of YAML reads it back unchanged.
func stringNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	if !bareWord.MatchString(text) || slices.Contains(reservedWords, strings.ToLower(text)) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
