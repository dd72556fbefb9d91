package convert

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"conseqa.dev/conseqa-operator/internal/source/files"
)

// The parser refuses this directive, though it reads the syntax that follows.
var versionDirective = regexp.MustCompile(`(?m)^%YAML 1\.2\b`)

// parseTree parses a file of one YAML or JSON document. Its scalars stay text, and
// aliases and merges are resolved. The tree is nil if the file is empty or cannot
// be read at all.
func parseTree(file files.File) (*yaml.Node, files.Problems) {
	text := versionDirective.ReplaceAll(file.Text, []byte("%YAML 1.1"))
	if json.Valid(text) {
		text = jsonEscapes.ReplaceAllFunc(text, unescapePair)
	}
	r := &resolver{file: file.Name}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case errors.Is(err, io.EOF):
			return root, r.problems
		case err != nil:
			return nil, files.Problems{files.SyntaxProblem(files.Position{File: file.Name, Line: 1}, text, err)}
		case document.Content[0].ShortTag() == "!!null":
			continue
		case root != nil:
			r.refuse(document.Content[0], "a second document starts here, and only one is allowed")
			return nil, r.problems
		}
		root = document.Content[0]
		if err := files.CheckAliases(root, len(text)); err != nil {
			return nil, files.Problems{{Position: files.Position{File: file.Name}, Message: err.Error()}}
		}
		r.resolve(root)
	}
}

// jsonEscapes finds what the YAML parser refuses in JSON, such as the surrogate pairs
// that Python writes. It takes in an escaped backslash so as not to start inside one.
var jsonEscapes = regexp.MustCompile(`\\\\|\\/|(?i:\\ud[89ab]..\\ud[c-f]..)`)

func unescapePair(escape []byte) []byte {
	var text string
	if err := json.Unmarshal([]byte(`"`+string(escape)+`"`), &text); err != nil || text == `\` {
		return escape
	}
	return []byte(text)
}

// resolver rewrites a tree in place. An alias shares its anchor's node.
type resolver struct {
	file     string
	problems files.Problems
}

func (r *resolver) refuse(node *yaml.Node, message string) {
	r.problems = append(r.problems, files.Problem{Position: files.Position{File: r.file, Line: node.Line}, Message: message})
}

func (r *resolver) resolve(node *yaml.Node) {
	if node.Style&yaml.TaggedStyle != 0 && (!strings.HasPrefix(node.Tag, "!!") || node.Tag == "!!binary") {
		r.refuse(node, "the tag "+node.Tag+" is not understood: write the value without it")
	}
	for i, child := range node.Content {
		if child.Kind == yaml.AliasNode {
			node.Content[i] = child.Alias // its anchor came earlier, and is resolved
		} else {
			r.resolve(child)
		}
	}
	if node.Kind == yaml.MappingNode {
		r.flatten(node)
	}
}

// flatten leaves each key of a mapping once, with those that "<<" brings.
func (r *resolver) flatten(mapping *yaml.Node) {
	var pairs, sources []*yaml.Node
	seen := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		switch key, value := pair[0], pair[1]; {
		case seen[key.Value] && key.Kind == yaml.ScalarNode:
			r.refuse(key, fmt.Sprintf("the key %q is repeated", key.Value))
		case key.Tag != "!!merge":
			pairs = append(pairs, pair...)
		case value.Kind == yaml.SequenceNode:
			sources = value.Content
		default:
			sources = pair[1:]
		}
		seen[pair[0].Value] = true
	}
	for _, source := range sources {
		if source.Kind != yaml.MappingNode {
			r.refuse(source, `"<<" merges only mappings`)
			continue
		}
		for pair := range slices.Chunk(source.Content, 2) {
			if !seen[pair[0].Value] {
				seen[pair[0].Value] = true
				pairs = append(pairs, pair...)
			}
		}
	}
	mapping.Content = pairs
}
