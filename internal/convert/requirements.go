package convert

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
)

func (m *model) readRequirements(o *operation) {
	section := o.at.field("requirements")
	m.expect(section, closed("serialization", "ordering", "idempotency", "recoverability"))
	for _, item := range m.items(section.field("serialization")) {
		m.readRequirement(o, item, v1alpha1.PropertySerialized)
	}
	for _, item := range m.items(section.field("ordering")) {
		m.readRequirement(o, item, v1alpha1.PropertyOrdered)
	}
	for _, sort := range []string{"idempotency", "recoverability"} {
		m.leftOut[sort] += len(m.items(section.field(sort)))
	}
	for _, in := range o.inputs.all {
		numberRepeatedNames(in.requirements)
	}
}

func (m *model) readRequirement(o *operation, item value, property v1alpha1.Property) {
	m.expect(item, closed("key"))
	key := m.need(item, "key")
	if !m.has(key, yaml.MappingNode) {
		return
	}
	m.expect(key, closed("source", "path"))
	var p path
	if written := m.need(key, "path"); written.given() {
		p = m.path(written)
	}
	drop := func(why string) {
		m.dropped = append(m.dropped, m.message(item, "%s by %s of %s is not converted: %s", property, text.Word(p.String()), o.at, why))
	}
	kind, id := m.source(m.need(key, "source"))
	if kind != "input" {
		drop("its key comes from " + text.Word(kind) + ", not from an input")
		return
	}
	in := m.findInput(o, id)
	if in == nil {
		return
	}
	required := v1alpha1.Requirement{Name: clipName(slug(string(property) + " by " + p.String())), Property: property}
	switch in.kind {
	case outboxInput:
		drop("its input " + in.at.String() + " is an outbox")
		return
	case requestInput:
		required.Key = m.requiredTuple(m.requestSchema(in), p)
		if in.router == nil {
			drop("its request " + in.at.String() + " has no router")
			return
		}
	case subscriptionInput:
		required.KeyFields = m.requiredKey(in.subscription, p)
	}
	in.requirements = append(in.requirements, required)
}

// source reads "kind:id" or {kind, id}.
func (m *model) source(v value) (kind string, id value) {
	if v.is(yaml.MappingNode) {
		kind, _ = m.word(m.need(v, "kind"))
		if kind == "input" {
			m.expect(v, closed("kind", "id"))
			id = m.need(v, "id")
		}
	} else if word, ok := m.word(v); ok {
		var rest string
		kind, rest, ok = strings.Cut(word, ":")
		if !ok {
			m.refuse(v, "the source %q has no kind: for an input, write %q", word, "input:"+word)
			return "", id
		}
		id = v.holding(rest)
	}
	if hint := text.Suggest(kind, []string{"input"}); kind != "input" && hint != "" {
		m.refuse(v, "unknown kind of source %q%s", kind, hint)
	}
	return kind, id
}

func (m *model) requiredTuple(s *schema, p path) v1alpha1.Tuple {
	if reached, ok := m.follow(s, p); ok {
		return v1alpha1.Tuple{v1alpha1.FieldPath(reached.path)}
	}
	return nil
}

// requiredKey follows the path in each admitted schema, where it may be an alias
// of a different field.
func (m *model) requiredKey(s *subscription, p path) v1alpha1.KeyFields {
	tuples := map[v1alpha1.SchemaName]v1alpha1.Tuple{}
	var last v1alpha1.Tuple
	alike := true
	for _, name := range s.admitted() {
		tuple := m.requiredTuple(m.schemas.byID[string(name)], p)
		if tuple == nil {
			return v1alpha1.KeyFields{}
		}
		alike = alike && (last == nil || slices.Equal(tuple, last))
		tuples[name], last = tuple, tuple
	}
	if alike {
		return v1alpha1.KeyFields{Key: last}
	}
	return v1alpha1.KeyFields{KeyBySchema: tuples}
}

// numberRepeatedNames adds ".2" to a name's second use. No name has a dot of its own.
func numberRepeatedNames(requirements []v1alpha1.Requirement) {
	uses := map[string]int{}
	for i, required := range requirements {
		uses[required.Name]++
		if uses[required.Name] > 1 {
			requirements[i].Name += "." + strconv.Itoa(uses[required.Name])
		}
	}
}
