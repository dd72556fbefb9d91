// Package convert turns a Conseqa model into Topics, ExecutionPools, Subscriptions
// and Routers. It never writes a fact stronger than the model states it.
package convert

import (
	"cmp"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"conseqa.dev/conseqa-operator/internal/source/files"
)

// Result is a converted model.
type Result struct {
	// Manifests is a YAML stream that the API server accepts.
	Manifests []byte
	// Notes say what was left out and need not fail the conversion.
	Notes files.Problems
	// Dropped are the serialization, serializability and ordering requirements that no resource carries.
	Dropped files.Problems
}

// model is what has been read so far. Reading goes on past a problem, so that
// all are reported at once; nothing is written after one.
type model struct {
	file                     string
	problems, notes, dropped files.Problems

	// version is that of the language, or 0 if the model does not say.
	version int
	// schemaless is a model with operations and no schemas section: its paths are taken as written.
	schemaless bool
	schemas    table[*schema]
	topics     table[*topic]
	pools      table[*pool]
	routers    table[*router]
	operations table[*operation]

	// leftOut counts requirements by the sort that has no resource.
	leftOut map[string]int
}

// Model converts one file. The namespace may be empty. The error is of type
// files.Problems.
func Model(file files.File, namespace string) (*Result, error) {
	root, problems := parseTree(file)
	if root == nil && problems != nil {
		return nil, problems
	}
	m := &model{file: file.Name, problems: problems, leftOut: map[string]int{}}
	m.read(root)
	var manifests []byte
	if m.problems == nil {
		manifests = m.write(namespace)
	}
	if m.problems != nil {
		return nil, inOrder(m.problems)
	}
	return &Result{manifests, append(inOrder(m.notes), m.leftOutNotes()...), m.dropped}, nil
}

var (
	modelShape = shape{
		read:    []string{"schemas", "topics", "operations", "runtime", "dsl"},
		skipped: []string{"revision", "version", "services", "programs", "data_models", "state_machines", "storage_layouts", "outboxes"},
		open:    true,
	}
	runtimeShape = shape{
		read:    []string{"topics", "subscriptions", "routers", "execution_pools"},
		skipped: []string{"storage_layouts", "outboxes"},
	}
)

// read takes the sections in an order in which each refers only to earlier ones.
func (m *model) read(root *yaml.Node) {
	whole := value{node: root, name: "the model"}
	if whole.field("apiVersion").given() {
		m.refuse(whole, "this is a Kubernetes manifest, not a Conseqa model: give it to the check command")
		return
	}
	m.expect(whole, modelShape)
	m.readVersion(whole.field("dsl"))
	runtime := whole.field("runtime")
	m.expect(runtime, runtimeShape)

	m.schemaless = !whole.field("schemas").given() && whole.field("operations").given()
	m.readSchemas(whole.field("schemas"))
	m.readTopics(whole.field("topics"), runtime.field("topics"))
	m.readPools(runtime.field("execution_pools"))
	m.readOperations(whole.field("operations"))
	m.readSubscriptions(runtime.field("subscriptions"))
	m.readRouters(runtime.field("routers"))
	for _, operation := range m.operations.all {
		m.readRequirements(operation)
	}
}

// table holds the definitions of one section, in the model's order.
type table[T any] struct {
	all  []T
	byID map[string]T
}

func (t *table[T]) add(id string, definition T) {
	if t.byID == nil {
		t.byID = map[string]T{}
	}
	t.all = append(t.all, definition)
	t.byID[id] = definition
}

// find returns the definition that a reference names, or reports it missing
// from the section and returns nil.
func (t *table[T]) find(m *model, reference value, section string) (definition T) {
	id, ok := m.word(reference)
	if !ok {
		return definition
	}
	definition, defined := t.byID[id]
	if !defined {
		m.refuse(reference, "%q is missing from %s%s", id, section, m.suggest(id, maps.Keys(t.byID)))
	}
	return definition
}

// inOrder sorts by line, and says once what an alias or a shared path repeats.
func inOrder(problems files.Problems) files.Problems {
	slices.SortFunc(problems, func(a, b files.Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(problems)
}
