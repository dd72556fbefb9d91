package counterexample

import (
	"slices"
	"strconv"
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// value is an unknown: a payload, or a field of one. Values are equal only once
// they have been merged, so every pair built here differs wherever it may.
type value struct {
	mergedInto *value
	names      []string
	fields     map[string]*value
}

func (v *value) root() *value {
	for v.mergedInto != nil {
		v = v.mergedInto
	}
	return v
}

func (v *value) field(name string) *value {
	v = v.root()
	if v.fields[name] == nil {
		v.adopt(name, &value{})
	}
	return v.fields[name].root()
}

func (v *value) adopt(name string, field *value) {
	if v.fields == nil {
		v.fields = map[string]*value{}
	}
	v.names = append(v.names, name)
	v.fields[name] = field
}

func (v *value) at(path v1alpha1.FieldPath) *value {
	for name := range strings.SplitSeq(string(path), ".") {
		v = v.field(name)
	}
	return v
}

// merge makes two values equal, and so every field of theirs.
func merge(a, b *value) {
	a, b = a.root(), b.root()
	if a == b {
		return
	}
	b.mergedInto = a
	for _, name := range b.names {
		// No new value is made here, or merging a value with one of its own fields would never end.
		a = a.root()
		if a.fields[name] == nil {
			a.adopt(name, b.fields[name])
		} else {
			merge(a.fields[name], b.fields[name])
		}
	}
}

// holdsItself reports whether the value lies inside itself, as no payload can.
func (v *value) holdsItself(visiting map[*value]bool) bool {
	v = v.root()
	if inside, seen := visiting[v]; seen {
		return inside
	}
	visiting[v] = true
	found := slices.ContainsFunc(v.names, func(name string) bool { return v.fields[name].holdsItself(visiting) })
	visiting[v] = false
	return found
}

type payload struct {
	schema v1alpha1.SchemaName
	*value
}

type payloads []payload

// mention makes the fields of the keys part of every payload.
func (p payloads) mention(keys ...v1alpha1.KeyFields) {
	for _, key := range keys {
		for _, one := range p {
			for _, path := range key.In(one.schema) {
				one.at(path)
			}
		}
	}
}

// agree reports whether both payloads have the key, with equal values.
func (p payloads) agree(key v1alpha1.KeyFields) bool {
	return p.agreeOn(key.In(p[0].schema), key.In(p[1].schema))
}

func (p payloads) agreeOn(first, second v1alpha1.Tuple) bool {
	return slices.EqualFunc(first, second, func(a, b v1alpha1.FieldPath) bool { return p[0].at(a) == p[1].at(b) })
}

// equate makes a tuple of the first payload equal to one of the second.
func (p payloads) equate(first, second v1alpha1.Tuple) {
	for i, path := range first {
		merge(p[0].at(path), p[1].at(second[i]))
	}
}

func (p payloads) finite() bool {
	visiting := map[*value]bool{}
	return !p[0].holdsItself(visiting) && !p[1].holdsItself(visiting)
}

// fieldLimit stops a payload that nests a key in itself from growing without bound.
const fieldLimit = 256

// messages names the values: numbers for those that the payloads share, letters
// for the others.
func (p payloads) messages() []Message {
	messages := make([]Message, len(p))
	values := make([][]*value, len(p))
	for i, one := range p {
		messages[i].Schema = one.schema
		var walk func(prefix string, v *value)
		walk = func(prefix string, v *value) {
			for _, name := range v.names {
				if inner := v.field(name); len(values[i]) < fieldLimit {
					walk(prefix+name+".", inner)
					values[i] = append(values[i], inner)
					messages[i].Fields = append(messages[i].Fields, Field{Path: v1alpha1.FieldPath(prefix + name), Rest: inner.names != nil})
				}
			}
		}
		walk("", one.root())
	}
	labels := map[*value]string{}
	numbers, letters := 0, 0
	for i := range p {
		for j, v := range values[i] {
			switch {
			case labels[v] != "":
			case slices.Contains(values[len(p)-1-i], v):
				numbers++
				labels[v] = strconv.Itoa(numbers)
			default:
				labels[v] = strings.Repeat(string(rune('a'+letters%26)), 1+letters/26)
				letters++
			}
			messages[i].Fields[j].Value = labels[v]
		}
	}
	return messages
}
