package lookup

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/magiconair/properties"
	"go.yaml.in/yaml/v3"
)

const (
	underProfile = "it holds only under a profile"
	// mostVisits bounds the walk of a file, whose aliases can repeat without end.
	mostVisits, bytesAVisit = 1 << 20, 16
	// mostValues is far more than a file has reason to give one setting.
	mostValues = 100
)

var errTooLarge = errors.New("the file is too large to search")

// searchYAML also reads JSON. A name may be written as nested keys, as one dotted key, or as any mix.
func searchYAML(content, name string) (values []Value, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(content))
	w := &walk{}
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return values, err
		}
		found := w.find(&document, "", name)
		isSet := func(name string) bool {
			return slices.ContainsFunc(w.find(&document, "", name), func(v Value) bool { return v.Doubt == "" || v.Doubt == speltDifferently })
		}
		if found != nil && (isSet("spring.config.activate.on-profile") || isSet("spring.profiles")) {
			found = doubted(found, underProfile)
		}
		values = append(values, found...)
		if w.visits > mostVisits || len(values) > mostValues {
			return nil, errTooLarge
		}
	}
}

type walk struct{ visits int }

// find follows the keys that the name begins with or, since a dotted name may have a prefix, all.
func (w *walk) find(node *yaml.Node, key, name string) (values []Value) {
	w.visits += 1 + len(node.Content) + len(key)/bytesAVisit
	if w.visits > mostVisits {
		return nil
	}
	switch node.Kind {
	case yaml.AliasNode:
		w.visits += mostVisits / 1000 // an alias may hold itself
		return w.find(node.Alias, key, name)
	case yaml.DocumentNode:
		return w.find(node.Content[0], key, name)
	case yaml.MappingNode:
		return w.findInMapping(node, key, name)
	}
	key, profiled := withoutProfile(key)
	match, doubt := matches(key, name)
	if !match || node.ShortTag() == "!!null" {
		return nil
	}
	if profiled {
		doubt = underProfile
	}
	return []Value{{Text: node.Value, Doubt: doubt, Line: node.Line}}
}

func (w *walk) findInMapping(mapping *yaml.Node, key, name string) (values []Value) {
	var merged []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		inner := strings.TrimPrefix(key+"."+pair[0].Value, ".")
		begun, _ := withoutProfile(inner)
		switch {
		case pair[0].Tag == "!!merge" && pair[1].Kind == yaml.SequenceNode:
			merged = pair[1].Content
		case pair[0].Tag == "!!merge":
			merged = pair[1:]
		case len(inner) <= 2*len(name)+longestName && (isDotted(name) || strings.HasPrefix(fold(name, ""), fold(begun, ""))):
			values = append(values, w.find(pair[1], inner, name)...)
		}
	}
	for _, source := range merged {
		if !settled(values) {
			values = append(values, w.find(source, key, name)...)
		}
	}
	return values
}

// withoutProfile removes Quarkus's prefix, as in %prod.name.
func withoutProfile(key string) (rest string, profiled bool) {
	if !strings.HasPrefix(key, "%") {
		return key, false
	}
	_, rest, _ = strings.Cut(key, ".")
	return rest, true
}

func searchProperties(content, name string) (values []Value, err error) {
	// Spring reads this comment as the start of another document, as --- is in YAML.
	for document := range strings.SplitSeq(strings.ReplaceAll(content, "\r\n", "\n"), "\n#---\n") {
		file, err := (&properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}).LoadBytes([]byte(document))
		if err != nil {
			return values, err
		}
		_, conditional := file.Get("spring.config.activate.on-profile")
		for _, written := range file.Keys() {
			key, profiled := withoutProfile(written)
			match, doubt := matches(key, name)
			if !match {
				continue
			}
			if profiled || conditional {
				doubt = underProfile
			}
			if len(values) == mostValues {
				return nil, errTooLarge
			}
			value, _ := file.Get(written)
			values = append(values, Value{Text: value, Doubt: doubt, Line: lineOf(content, written, value)})
		}
	}
	return values, nil
}

// lineOf is the last line that sets the key to the value, or 0 if that is written with escapes.
func lineOf(content, key, value string) (found int) {
	number := 0
	for line := range strings.Lines(content) {
		number++
		if rest, sets := strings.CutPrefix(strings.TrimSpace(line), key); sets && strings.TrimLeft(rest, " \t=:") == strings.TrimSpace(value) {
			found = number
		}
	}
	return found
}

// searchOther takes a file that is named for the setting as its value, as Spring's configtree does.
// Any other, such as a script or a .env, only keeps the setting from being confirmed.
func searchOther(file, content, name string) []Value {
	if match, _ := matches(file, name); match {
		return []Value{{Text: strings.TrimSpace(content), Doubt: "it is the name of a file"}}
	}
	if strings.Contains(fold(content, ""), fold(name, "")) {
		return []Value{{Text: hidden, Doubt: "the file mentions it, and has a format that is not read"}}
	}
	return nil
}
