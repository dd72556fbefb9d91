package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"sync"
	"weak"

	yamltree "go.yaml.in/yaml/v3"
	kubejson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// DocumentLimit is the most bytes in one document.
const DocumentLimit = 64 << 20

// document is the text of one YAML or JSON document, and the place of its first line.
type document struct {
	Position
	text []byte
	json bool
	// converted is the YAML as JSON, from when it is converted ahead until it is decoded.
	converted []byte

	// A tree is kept for as long as memory is not collected or, since a large document may be asked for many places, for good.
	treeLock  sync.Mutex
	lastTree  weak.Pointer[yamltree.Node]
	largeTree *yamltree.Node
}

// parse returns the value that kubectl would send. repeated is the parser's
// complaint about a key that is set twice, which kubectl lets pass.
func (d *document) parse() (value any, repeated, err error) {
	encoded, repeated, err := d.toJSON()
	if err != nil {
		return nil, nil, err
	}
	if !d.json {
		err = kubejson.UnmarshalCaseSensitivePreserveInts(encoded, &value)
		return value, repeated, err
	}
	duplicates, err := kubejson.UnmarshalStrict(encoded, &value, kubejson.DisallowDuplicateFields)
	return value, errors.Join(duplicates...), err
}

func (d *document) toJSON() (encoded []byte, repeated, err error) {
	switch {
	case len(d.text) > DocumentLimit:
		return nil, nil, fmt.Errorf("the document is over the limit of %d MiB", DocumentLimit>>20)
	case d.json:
		return d.text, nil, nil
	case d.converted != nil:
		return d.converted, nil, nil
	}
	if err := d.checkYAML(); err != nil {
		return nil, nil, err
	}
	if encoded, repeated = yaml.YAMLToJSONStrict(d.text); repeated != nil {
		encoded, err = yaml.YAMLToJSON(d.text)
	}
	return encoded, repeated, err
}

// convertAhead does the first half of parse. It keeps no result that is faulty, or that aliases have blown up.
func (d *document) convertAhead() {
	if encoded, repeated, err := d.toJSON(); repeated == nil && err == nil && len(encoded) <= 2*len(d.text) {
		d.converted = encoded
	}
}

// checkYAML refuses what kubectl's parser would silently drop, or expand without
// bound. That takes a second parse, so it first looks for the signs.
func (d *document) checkYAML() error {
	mayHaveAliases := bytes.ContainsRune(d.text, '&') && bytes.ContainsRune(d.text, '*')
	mayEndEarly := bytes.Contains(d.text, []byte("\n...")) || bytes.ContainsRune(d.text, '\r')
	if !mayHaveAliases && !mayEndEarly {
		return nil
	}
	var first, second yamltree.Node
	decoder := yamltree.NewDecoder(bytes.NewReader(d.text))
	if err := decoder.Decode(&first); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if err := decoder.Decode(&second); mayEndEarly && !errors.Is(err, io.EOF) {
		return errors.New(`kubectl would read only the first document here: put "---" between documents, and end lines with LF or CRLF`)
	}
	return CheckAliases(&first, len(d.text))
}

// surrogate starts an escape that JSON has and YAML lacks.
var surrogate = regexp.MustCompile(`\\u[dD][89a-fA-F]`)

// tree parses the text again, for its lines. It is empty if that fails.
func (d *document) tree() *yamltree.Node {
	const large = 8 << 10
	d.treeLock.Lock()
	defer d.treeLock.Unlock()
	if root := d.lastTree.Value(); root != nil {
		return root
	}
	text := d.text
	if d.json {
		text = surrogate.ReplaceAllFunc(text, func(escape []byte) []byte { return append([]byte(`\u5`), escape[3]) })
	}
	root := &yamltree.Node{}
	if yamltree.Unmarshal(text, root) == nil && root.Content != nil {
		root = root.Content[0]
	}
	d.lastTree = weak.Make(root)
	if len(d.text) > large {
		d.largeTree = root
	}
	return root
}

// at is the place of a line that is counted from the document's start.
func (d *document) at(line int) Position { return Position{d.File, d.Line + max(line-1, 0)} }

// start is the place of the first line that has content.
func (d *document) start() Position {
	number := 1
	for line := range bytes.Lines(d.text) {
		content := bytes.TrimSpace(bytes.TrimPrefix(line, []byte("---")))
		if len(content) > 0 && content[0] != '#' {
			return d.at(number)
		}
		number++
	}
	return d.Position
}

var yamlErrorPrefix = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// syntaxHints name the usual causes, which the parser's words do not.
var syntaxHints = []struct {
	sign *regexp.Regexp
	hint string
}{
	{regexp.MustCompile(`\{\{-? *[.$a-z]`), "if this is a Helm template, check the output of `helm template`"},
	{regexp.MustCompile(`(?m)^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`(?m)(^ *|[:-])\x{a0}`), "replace the no-break spaces by ordinary ones"},
	{regexp.MustCompile("(?m)^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`(?m)^<{7} `), "resolve the merge conflict"},
	{regexp.MustCompile(`(?m)^%YAML`), "remove the %YAML line, which kubectl cannot read"},
	{regexp.MustCompile(`\n\x{feff}`), "remove the byte order mark that joining files has left"},
	{regexp.MustCompile(`\x00`), "save the file as UTF-8"},
}

// SyntaxProblem words a parser's error about the text that begins at start.
func SyntaxProblem(start Position, text []byte, err error) Problem {
	problem := Problem{start, err.Error()}
	if match := yamlErrorPrefix.FindStringSubmatch(problem.Message); match != nil {
		line, _ := strconv.Atoi(match[1])
		problem.Line += max(line-1, 0)
		problem.Message = "not valid YAML: " + problem.Message[len(match[0]):]
	}
	for _, known := range syntaxHints {
		if known.sign.Match(text) {
			problem.Message += "; " + known.hint
		}
	}
	return problem
}
