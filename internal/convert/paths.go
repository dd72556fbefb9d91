package convert

import (
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
)

// pathLimit is the CRDs'. Holding to it early bounds what a chain of fragments can build.
const pathLimit = 253

// path is a field path as the model writes it. One that was refused has no components.
type path struct {
	at         value
	components []string
}

func (p path) String() string { return strings.Join(p.components, ".") }

// path reads a dotted name or a list of components.
func (m *model) path(v value) path {
	before := len(m.problems)
	var components []string
	m.needContent(v)
	if v.is(yaml.SequenceNode) {
		for _, item := range m.items(v) {
			if component, ok := m.word(item); ok {
				components = append(components, component)
			}
		}
	} else if dotted, ok := m.word(v); ok {
		components = strings.Split(dotted, ".")
	}
	for _, component := range components {
		if component == "" {
			m.refuse(v, "the path %q has an empty component", text.Word(path{v, components}.String()))
			break
		}
		if strings.Contains(component, ".") {
			m.refuse(v, "this list is the components of one path, and a component cannot hold a dot: write %s without the list", text.Word(component))
		}
	}
	if len(m.problems) > before {
		return path{}
	}
	return path{v, components}
}

// follow spells a path of the schema in canonical fields, so that two paths to
// one field read alike. A nil schema or an empty path has been refused already.
func (m *model) follow(s *schema, p path) (place, bool) {
	if s == nil || p.components == nil {
		return place{}, false
	}
	var reached place
	for i, name := range p.components {
		if i > 0 {
			s = m.schemas.byID[reached.typeName]
			if s == nil && reached.typeName != "" {
				m.refuse(p.at, "the path %s goes into %q, which is not in schemas and so has no field %q",
					text.Word(p.String()), text.Word(reached.typeName), name)
				return place{}, false
			}
			reached.path += "."
		}
		step, ok := m.step(s, name, p.at)
		if !ok {
			return place{}, false
		}
		reached = place{reached.path + step.path, step.typeName}
		if len([]rune(reached.path)) > pathLimit {
			m.refuse(p.at, "the path %s is over the limit of %d characters", text.Word(reached.path), pathLimit)
			return place{}, false
		}
	}
	return reached, true
}

// step goes into one field. Nothing is known of a nil schema, so it may have any.
func (m *model) step(s *schema, name string, at value) (place, bool) {
	if s == nil {
		return place{path: name}, true
	}
	if f := s.fields.byID[name]; f != nil {
		ok := m.resolveField(s, f)
		return f.place, ok
	}
	if s.complete {
		m.refuse(at, "%s has no field %q%s", s.at, name, m.suggest(name, maps.Keys(s.fields.byID)))
	}
	return place{path: name}, !s.complete
}

// tuple reads a list of paths. A lone dotted name is a list of one.
func (m *model) tuple(s *schema, v value) (tuple v1alpha1.Tuple) {
	if !v.is(yaml.SequenceNode) {
		return m.singlePath(s, v)
	}
	m.needContent(v)
	for _, item := range m.items(v) {
		tuple = append(tuple, m.singlePath(s, item)...)
	}
	return tuple
}

func (m *model) singlePath(s *schema, v value) v1alpha1.Tuple {
	reached, _ := m.follow(s, m.path(v))
	return v1alpha1.Tuple{v1alpha1.FieldPath(reached.path)}
}
