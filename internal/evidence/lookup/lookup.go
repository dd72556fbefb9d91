// Package lookup finds the value of a setting where programs keep it: in a container's
// flags, its environment and its mounted files, or at a JSONPath. It is pure.
package lookup

import (
	"slices"
	"strings"
	"unicode"

	"conseqa.dev/conseqa-operator/internal/text"
)

// Value is one place that sets a setting.
type Value struct {
	Text string
	// Doubt says why the program may not use it. One with no doubt hides the places of lower rank.
	Doubt string
	// ConfigMap holds it, or else the object that was searched. Field is its path there, and
	// Line, from 1, its line in a file that the field holds.
	ConfigMap, Field string
	Line             int
	// Where reads "THREADS in container app".
	Where string
}

const speltDifferently = "it is spelt differently"

// hidden stands in a text for what comes from a Secret, or from a ConfigMap that is not at hand.
const hidden = "\x00"

// overridable follows, in a text, what an envFrom that cannot be seen may replace.
const overridable = "\x01"

// Hidden reports whether the value cannot be seen.
func (v Value) Hidden() bool { return strings.Contains(v.Text, hidden) }

// Unread reports whether the value stands for a ConfigMap that is not at hand, and that may or may not set it.
func (v Value) Unread() bool { return v.Doubt == mayBeElsewhere }

// Result is all that may set a setting.
type Result struct {
	Values []Value
	// Obstacle says why the search could not be finished, as a sentence without its subject.
	Obstacle string
}

// Settled reports whether the setting is surely set, so that its default is out of the question.
func (r Result) Settled() bool { return settled(r.Values) }

func settled(values []Value) bool {
	return slices.ContainsFunc(values, func(v Value) bool { return v.Doubt == "" })
}

// ConfigMaps gives one by name. It returns nil and true for one that cannot be seen, and
// nil and false for an optional one that does not exist.
type ConfigMaps func(name string, optional bool) (configMap *ConfigMap, mayExist bool)

// search is one lookup in one container.
type search struct {
	*Container
	name       string
	configMaps ConfigMaps
	obstacle   string
	// expansions counts the references that were followed, which can nest without end.
	expansions int
	// within are the names whose placeholders led to this one.
	within []string
}

// Find looks in the order that Spring, Quarkus and most programs use.
func (c *Container) Find(name string, configMaps ConfigMaps) Result {
	s := &search{Container: c, name: name, configMaps: configMaps}
	values := s.everywhere()
	return Result{withOverrides(values), s.obstacle}
}

func (s *search) everywhere() (values []Value) {
	for _, place := range []func() []Value{s.flags, s.environment, s.mountedFiles} {
		values = append(values, place()...)
		if settled(values) {
			break
		}
	}
	return values
}

// findAnother looks up the name in a file's placeholder, which may be any other setting.
func (s *search) findAnother(name string) []Value {
	// A search costs far more than a variable.
	const cost = 50
	outer, within := s.name, s.within
	defer func() { s.name, s.within = outer, within }()
	s.within = append(s.within, fold(outer, ""))
	if slices.Contains(s.within, fold(name, "")) || !s.mayExpand(cost) {
		return s.inEnvironment(name)
	}
	s.name = name
	return s.everywhere()
}

// withOverrides adds a hidden value for each one that may be replaced unseen.
func withOverrides(values []Value) []Value {
	for i, value := range values {
		if strings.Contains(value.Text, overridable) {
			values[i].Text = strings.ReplaceAll(value.Text, overridable, "")
			value.Text, value.Doubt = hidden, mayBeInSecret
			values = append(values, value)
		}
	}
	return values
}

// fold keeps letters and digits, in lower case, and any of the other characters given.
func fold(name, keep string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(keep, r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// matches compares a flag, a variable or a file's key with a name. Programs take max-poll, maxPoll and max_poll
// alike. Whether THREADS is also --threads, or a.b also ab, depends on the program.
func matches(key, name string) (match bool, doubt string) {
	isVariable := name == strings.ToUpper(name)
	switch folded, wanted := fold(key, ""), fold(name, ""); {
	case !strings.HasSuffix(folded, wanted):
		return false, ""
	case folded != wanted:
		return hasPrefixedForm(key, name), "it is spelt " + text.Word(key)
	case key == name || !isVariable && fold(key, ".") == fold(name, "."):
		return true, ""
	}
	return true, speltDifferently
}

func isDotted(name string) bool { return strings.Contains(name, ".") }

// hasPrefixedForm reports whether a key is whole words and then a dotted name. Frameworks pass on a client's
// settings so, as in KAFKA_ENABLE_AUTO_COMMIT and mp.messaging.incoming.orders.enable.auto.commit.
func hasPrefixedForm(key, name string) bool {
	if !isDotted(name) {
		return false
	}
	wanted := fold(name, "")
	for i := max(len(key)-2*len(name)-1, 0); i < len(key); i++ {
		if strings.ContainsRune("._-[", rune(key[i])) && fold(key[i:], "") == wanted {
			return true
		}
	}
	return false
}

func doubted(values []Value, doubt string) []Value {
	for i := range values {
		values[i].Doubt = doubt
	}
	return values
}
