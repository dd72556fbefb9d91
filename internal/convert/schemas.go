package convert

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

type schema struct {
	at value
	// complete means that it has no fields but those listed.
	complete bool
	fragment bool
	source   *schema
	fields   table[*field]
}

type field struct {
	at    value
	state resolution
	place
}

type resolution int

const (
	unresolved resolution = iota
	resolving
	resolved
	broken
)

// place is where a path leads: its spelling in canonical fields, and the name
// of the type there, which is empty when the model does not say.
type place struct{ path, typeName string }

var (
	schemaIsFragment = map[string]bool{"canonical": false, "fragment": true}
	schemaIsComplete = map[string]variant[bool]{"complete": {means: true}, "partial": {}}
)

func (m *model) readSchemas(section value) {
	for _, entry := range m.entries(section) {
		m.schemas.add(entry.name, &schema{at: entry})
	}
	for _, s := range m.schemas.all {
		s.fragment = s.at.field("source").given()
		if s.at.field("kind").given() {
			before := len(m.problems)
			if fragment := choose(m, s.at.field("kind"), schemaIsFragment); len(m.problems) == before {
				s.fragment = fragment
			}
		}
		if s.fragment {
			m.readFragment(s)
		} else {
			m.readCanonical(s)
		}
	}
	for _, s := range m.schemas.all {
		for _, f := range s.fields.all {
			m.resolveField(s, f)
		}
	}
}

func (m *model) readCanonical(s *schema) {
	m.expect(s.at, closed("kind", "completeness", "fields"))
	s.complete, _ = chooseKind(m, s.at.field("completeness"), schemaIsComplete)
	for _, entry := range m.entries(s.at.field("fields")) {
		s.fields.add(entry.name, &field{entry, resolved, place{entry.name, typeName(entry)}})
	}
}

func (m *model) readFragment(s *schema) {
	m.expect(s.at, closed("kind", "source", "mapping"))
	s.complete, s.source = true, m.findSchema(m.need(s.at, "source"))
	for _, entry := range m.entries(m.need(s.at, "mapping")) {
		s.fields.add(entry.name, &field{at: entry})
	}
}

func (m *model) findSchema(reference value) *schema {
	if id, ok := m.word(reference); ok && m.schemaless && m.schemas.byID[id] == nil {
		m.schemas.add(id, &schema{at: reference})
	}
	return m.schemas.find(m, reference, "schemas")
}

// typeName reads a field's type as far as a path needs it.
func typeName(v value) string {
	switch {
	case v.is(yaml.ScalarNode):
		return strings.TrimSuffix(v.node.Value, "?")
	case v.is(yaml.SequenceNode), v.field("kind").is(yaml.ScalarNode) && v.field("kind").node.Value == "list":
		return "list"
	}
	for _, key := range []string{"ty", "type", "value"} {
		if inner := v.field(key); inner.given() {
			return typeName(inner)
		}
	}
	return ""
}

// resolveField follows a fragment's field to its source, once.
func (m *model) resolveField(s *schema, f *field) bool {
	switch f.state {
	case resolving:
		m.refuse(f.at, "the field %s of the fragment %s leads back to itself: a chain of fragments must end in a canonical schema", f.at, s.at)
	case unresolved:
		f.state = resolving
		target, ok := m.follow(s.source, m.path(f.at))
		f.place, f.state = target, resolved
		if !ok {
			f.state = broken
		}
	case resolved, broken:
	}
	return f.state == resolved
}
