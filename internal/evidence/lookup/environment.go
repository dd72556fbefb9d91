package lookup

import (
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"conseqa.dev/conseqa-operator/internal/text"
)

const (
	// mostExpansions and longestExpansion bound references, which can double a value at each step.
	mostExpansions, longestExpansion = 1000, 64 << 10
	// springJSON holds settings as one JSON document.
	springJSON     = "SPRING_APPLICATION_JSON"
	mayBeInSecret  = "a Secret in envFrom may set it"
	mayBeElsewhere = "a ConfigMap that is not in the input may set it"
)

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	notInName = regexp.MustCompile(`[^A-Za-z0-9]`)
)

// spellings lists the variables that can stand for a name: itself, its upper snake case, and Spring's, which drops hyphens.
func spellings(name string) []string {
	if isUpperSnake := strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""; isUpperSnake {
		return []string{name}
	}
	snake := func(s string) string { return strings.ToUpper(notInName.ReplaceAllString(s, "_")) }
	all := []string{name, snake(name), snake(wordStart.ReplaceAllString(name, "${1}_$2")), snake(strings.ReplaceAll(name, "-", ""))}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

func (s *search) environment() []Value {
	values := s.inEnvironment(s.name)
	for _, name := range s.relaxedNames() {
		values = append(values, doubted(s.variable(name, len(s.Env)), speltDifferently)...)
	}
	for _, name := range s.variableNames(s.allNames(), func(name string) bool { return name == springJSON }) {
		for _, document := range s.variable(name, len(s.Env)) {
			inside, _ := searchYAML(document.Text, s.name)
			for _, value := range doubted(inside, inString) {
				value.ConfigMap, value.Field, value.Line = document.ConfigMap, document.Field, 0
				value.Where = text.Word(s.name) + " inside " + document.Where
				values = append(values, value)
			}
		}
	}
	return values
}

// relaxedNames lists the variables that a program may also take for a dotted name: in
// any case, or behind a prefix, as in KAFKA_NAME and Quarkus's _PROD_NAME.
func (s *search) relaxedNames() []string {
	if !isDotted(s.name) {
		return nil
	}
	exact, letters := spellings(s.name), len(fold(s.name, ""))
	return s.variableNames(s.allNames(), func(name string) bool {
		if len(name) < letters || slices.Contains(exact, name) {
			return false
		}
		match, _ := matches(name, s.name)
		return match
	})
}

func (s *search) allNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range s.Env {
			if !yield(s.Env[i].Name) {
				return
			}
		}
	}
}

func (s *search) inEnvironment(name string) (values []Value) {
	names := spellings(name)
	for _, spelling := range names {
		values = append(values, s.variable(spelling, len(s.Env))...)
	}
	// What is written under env is not doubted because envFrom may hide another spelling of it.
	if slices.ContainsFunc(s.Env, func(v variable) bool { return slices.Contains(names, v.Name) }) && settled(values) {
		values = slices.DeleteFunc(values, func(v Value) bool { return v.Doubt != "" })
	}
	return values
}

// variable is what the kubelet gives a name from envFrom and the first entries of env: the last source wins, and env beats envFrom.
func (s *search) variable(name string, entries int) (values []Value) {
	for i, v := range slices.Backward(s.Env[:entries]) {
		if v.Name != name {
			continue
		}
		value := Value{Text: hidden, Field: fmt.Sprintf("%s.env[%d]", s.field, i), Where: s.in(text.Word(name))}
		switch from := v.ValueFrom; {
		case from == nil:
			value.Text = s.expand(v.Value, i)
		case from.ConfigMapKeyRef != nil:
			var set bool
			if value, set = s.configMapKey(from.ConfigMapKeyRef, value); !set {
				continue
			}
		case from.SecretKeyRef == nil: // the pod's own fields or resources
			value.Text = "?"
		}
		return []Value{value}
	}
	for i, from := range slices.Backward(s.EnvFrom) {
		key, hasPrefix := strings.CutPrefix(name, from.Prefix)
		if !hasPrefix {
			continue
		}
		unseen := Value{Text: hidden, Doubt: mayBeInSecret, Field: fmt.Sprintf("%s.envFrom[%d]", s.field, i), Where: s.in(text.Word(name))}
		if from.ConfigMapRef == nil {
			values = append(values, unseen)
			continue
		}
		configMap, mayExist := s.configMaps(from.ConfigMapRef.Name, from.ConfigMapRef.Optional)
		if value, set := configMap.key(key); set {
			return append(values, value)
		} else if configMap == nil && mayExist {
			unseen.Doubt = mayBeElsewhere
			values = append(values, unseen)
		}
	}
	return values
}

// configMapKey returns unseen for a key that cannot be seen, and false for an optional one that does not exist.
func (s *search) configMapKey(ref *reference, unseen Value) (Value, bool) {
	configMap, mayExist := s.configMaps(ref.Name, ref.Optional)
	if value, set := configMap.key(ref.Key); set {
		return value, true
	}
	if configMap == nil {
		return unseen, mayExist
	}
	if !ref.Optional {
		s.obstacle = "takes " + unseen.Where + " from the key " + text.Word(ref.Key) + ", which ConfigMap " + text.Word(ref.Name) + " lacks"
	}
	return unseen, !ref.Optional
}

// variableNames lists, sorted, those that are wanted of some variables of env, and of all that envFrom gives.
func (s *search) variableNames(inEnv iter.Seq[string], wanted func(string) bool) []string {
	names := map[string]bool{}
	for name := range inEnv {
		if wanted(name) {
			names[name] = true
		}
	}
	for _, from := range s.EnvFrom {
		if from.ConfigMapRef == nil {
			continue
		}
		if configMap, _ := s.configMaps(from.ConfigMapRef.Name, from.ConfigMapRef.Optional); configMap != nil {
			for key := range configMap.data {
				if wanted(from.Prefix + key) {
					names[from.Prefix+key] = true
				}
			}
		}
	}
	if !s.mayExpand(len(names)) {
		return nil
	}
	return slices.Sorted(maps.Keys(names))
}

func (s *search) mayExpand(count int) bool {
	s.expansions += count
	if s.expansions > mostExpansions {
		s.obstacle = fmt.Sprintf("has over %d references to variables in container %s, which is more than are followed", mostExpansions, text.Word(s.Name))
	}
	return s.expansions <= mostExpansions
}

var kubeletReference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces $(NAME) as the kubelet does. It sees the first entries of env, and leaves a name that is not set.
func (s *search) expand(value string, entries int) string {
	length := len(value)
	return kubeletReference.ReplaceAllStringFunc(value, func(reference string) string {
		if reference == "$$" {
			return "$"
		}
		if !s.mayExpand(1) {
			return reference
		}
		found := s.variable(reference[2:len(reference)-1], entries)
		if found == nil {
			return reference
		}
		// The last is the one that can be seen, if any can.
		replacement := found[len(found)-1].Text
		if len(found) > 1 {
			replacement += overridable
		}
		length += len(replacement)
		if length > len(value)+longestExpansion {
			s.mayExpand(mostExpansions)
			return reference
		}
		return replacement
	})
}

// placeholder is a whole value such as $NAME, ${NAME}, a shell's ${NAME:-1} or Spring's ${name:1}.
var placeholder = regexp.MustCompile(`^\$(?:(\w+)|\{([\w.-]+)(:-?([^}]*))?\})$`)

// substitute replaces a value that a shell or the program itself takes from elsewhere.
func (s *search) substitute(value Value, find func(name string) []Value) []Value {
	match := placeholder.FindStringSubmatch(value.Text)
	if match == nil || !s.mayExpand(1) {
		return []Value{value}
	}
	values := find(match[1] + match[2])
	if hasFallback := match[3] != ""; !settled(values) && (hasFallback || values == nil) {
		if hasFallback {
			value.Text = match[4]
		}
		values = append(values, value)
	}
	if value.Doubt != "" {
		return doubted(values, value.Doubt)
	}
	return values
}
