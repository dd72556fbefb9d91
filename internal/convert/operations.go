package convert

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

type operation struct {
	at     value
	inputs table[*input]
}

type inputKind string

const (
	subscriptionInput inputKind = "subscription"
	requestInput      inputKind = "request"
	outboxInput       inputKind = "outbox"
)

// input has no kind if its kind was refused.
type input struct {
	at           value
	kind         inputKind
	boundary     v1alpha1.OperationInput
	requirements []v1alpha1.Requirement

	subscription *subscription
	router       *router
}

var (
	inputKinds     = map[string]inputKind{"subscription": subscriptionInput, "request": requestInput, "outbox": outboxInput}
	operationShape = shape{
		read:    []string{"inputs", "requirements", "execution", "invocation_lock"},
		skipped: []string{"service", "program", "effects", "transactions", "flows"},
		open:    true,
	}
	// Acknowledgement bears on none of the facts that a Subscription declares.
	subscriptionShape = shape{read: []string{"kind", "topic", "messages", "delivery", "dispatch"}, skipped: []string{"acknowledge_on_success"}}
	requestShape      = shape{read: []string{"kind", "schema"}, skipped: []string{"identity", "result"}, open: true}
)

func (m *model) readOperations(section value) {
	for _, entry := range m.entries(section) {
		m.expect(entry, operationShape)
		if execution := entry.field("execution"); execution.given() {
			m.note(execution, "left out the execution of %s: only a pool's or a lane's concurrency has a field here", entry)
		}
		if lock := entry.field("invocation_lock"); lock.given() {
			m.note(lock, "left out the invocation_lock of %s: no resource has a field for it, so a proof that rests on it will fail", entry)
		}
		o := &operation{at: entry}
		for _, declared := range m.entries(entry.field("inputs")) {
			o.inputs.add(declared.name, m.readInput(o, declared))
		}
		m.operations.add(entry.name, o)
	}
}

func (m *model) readInput(o *operation, declared value) *input {
	in := &input{at: declared, boundary: v1alpha1.OperationInput{Operation: o.at.name, Input: declared.name}}
	in.kind = choose(m, m.need(declared, "kind"), inputKinds)
	switch in.kind {
	case subscriptionInput:
		m.expect(declared, subscriptionShape)
		in.subscription = m.readSubscriptionInput(declared)
	case requestInput:
		m.expect(declared, requestShape)
	case outboxInput:
		m.skip(declared, declared)
	default:
		if declared.is(yaml.MappingNode) && !declared.field("kind").given() {
			m.expect(declared, shape{read: slices.Concat(subscriptionShape.read, []string{"schema"}), open: true})
		}
	}
	return in
}

func (m *model) findOperation(reference value) *operation {
	return m.operations.find(m, reference, "operations")
}

// findInput returns nil unless the operation is defined and has the input.
func (m *model) findInput(o *operation, reference value) *input {
	if o == nil {
		if id, ok := m.word(reference); ok {
			m.refuse(reference, "%q is missing too, as an input of that operation", id)
		}
		return nil
	}
	return o.inputs.find(m, reference, "the inputs of "+o.at.String())
}

// findInputOfKind also returns nil for an input of another kind.
func (m *model) findInputOfKind(o *operation, reference value, kind inputKind) *input {
	in := m.findInput(o, reference)
	if in == nil || in.kind == kind {
		return in
	}
	if in.kind != "" {
		m.refuse(reference, "%s is of kind %s, and only a %s can stand here", in.at, in.kind, kind)
	}
	return nil
}

// requestSchema is looked up only when a key needs it.
func (m *model) requestSchema(in *input) *schema {
	if in == nil {
		return nil
	}
	return m.findSchema(m.need(in.at, "schema"))
}
