package convert

import (
	"go.yaml.in/yaml/v3"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

type subscription struct {
	topic *topic
	pool  *pool
	spec  v1alpha1.SubscriptionSpec
	// runtime is its entry in runtime.subscriptions.
	runtime value
}

var (
	selectsSome = map[string]variant[bool]{"all": {}, "only": {true, "schemas"}}
	deliveries  = map[string]variant[v1alpha1.Delivery]{
		"unspecified":   {means: v1alpha1.DeliveryUnspecified},
		"at_most_once":  {means: v1alpha1.DeliveryAtMostOnce},
		"at_least_once": {means: v1alpha1.DeliveryAtLeastOnce},
	}
	laneAssignments = map[string]variant[v1alpha1.LaneAssignment]{
		"by_topic_key":  {means: v1alpha1.LanesByGroupingKey},
		"single_lane":   {means: v1alpha1.LanesSingle},
		"unconstrained": {means: v1alpha1.LanesUnconstrained},
		"unspecified":   {means: v1alpha1.LanesUnspecified},
	}
	keySources = map[string]variant[v1alpha1.KeySource]{
		"grouping_key": {means: v1alpha1.KeyFromGrouping},
		"topic_key":    {means: v1alpha1.KeyFromGrouping},
	}
)

func (m *model) readSubscriptionInput(declared value) *subscription {
	s := &subscription{topic: m.topics.find(m, m.need(declared, "topic"), "topics")}
	selected := declared.field("messages")
	if selected.is(yaml.SequenceNode) {
		m.needContent(selected)
	} else {
		_, selected = chooseKind(m, selected, selectsSome)
	}
	seen := map[*schema]bool{}
	for _, item := range m.items(selected) {
		if admitted := m.carriedSchema(s.topic, item); admitted != nil && !seen[admitted] {
			seen[admitted] = true
			s.spec.Messages = append(s.spec.Messages, v1alpha1.SchemaName(admitted.at.name))
		}
	}
	return s
}

// admitted is nil when the topic was refused.
func (s *subscription) admitted() []v1alpha1.SchemaName {
	if s.spec.Messages != nil && s.topic.messages() != nil {
		return s.spec.Messages
	}
	return s.topic.messages()
}

// readSubscriptions reads the facts, which older models put on the input and
// newer ones in the runtime.
func (m *model) readSubscriptions(section value) {
	for _, byOperation := range m.entries(section) {
		o := m.findOperation(byOperation.id())
		for _, entry := range m.entries(byOperation) {
			m.expect(entry, closed("delivery", "grouping", "ordering", "dispatch"))
			if in := m.findInputOfKind(o, entry.id(), subscriptionInput); in != nil {
				in.subscription.runtime = entry
			} else {
				m.readFacts(&subscription{runtime: entry}, value{}) // for its problems
			}
		}
	}
	for _, in := range m.subscriptionInputs() {
		m.readFacts(in.subscription, in.at)
	}
}

func (m *model) subscriptionInputs() (inputs []*input) {
	for _, o := range m.operations.all {
		for _, in := range o.inputs.all {
			if in.kind == subscriptionInput {
				inputs = append(inputs, in)
			}
		}
	}
	return inputs
}

func (m *model) readFacts(s *subscription, declared value) {
	s.spec.Transport = m.transport(s.runtime, s.topic, s.admitted())
	if s.spec.Declared() && s.topic != nil && s.topic.spec.Declared() {
		m.refuse(s.runtime, "%s and its topic %s both declare grouping or ordering: keep them at one scope", s.runtime, s.topic.at)
	}
	either := func(name string) value {
		older, newer := declared.field(name), s.runtime.field(name)
		if !newer.given() {
			return older
		}
		if older.given() {
			m.refuse(newer, "the input already declares %s at line %d: keep one of the two", name, older.line)
		}
		return newer
	}
	s.spec.Delivery, _ = chooseKind(m, either("delivery"), deliveries)
	if dispatch := either("dispatch"); m.has(dispatch, yaml.MappingNode) {
		m.readDispatch(s, dispatch)
	}
}

func (m *model) readDispatch(s *subscription, dispatch value) {
	m.expect(dispatch, closed("pool", "routing", "lane_concurrency"))
	s.spec.Dispatch = &v1alpha1.Dispatch{}
	routing, concurrency := dispatch.field("routing"), dispatch.field("lane_concurrency")
	toMembers := routing.is(yaml.MappingNode) && !routing.field("kind").given()
	toLanes := !toMembers && (routing.given() || concurrency.given())
	if !toLanes || dispatch.field("pool").given() {
		s.pool = m.findPool(dispatch)
	}
	switch {
	case toLanes:
		s.spec.Dispatch.Lanes = &v1alpha1.Lanes{Assignment: m.laneAssignment(s, routing), Concurrency: m.concurrency(concurrency)}
	case toMembers:
		key, assignment := m.routing(routing)
		source, _ := chooseKind(m, key, keySources)
		s.spec.Dispatch.Routing = &v1alpha1.SubscriptionRouting{KeyFrom: source, MemberAssignment: assignment}
		if s.topic != nil && s.topic.spec.Grouping == nil && s.spec.Grouping == nil {
			m.refuse(routing, "this routing needs a grouping, and neither %s nor the subscription has one", s.topic.at)
		}
		if concurrency.given() {
			m.refuse(concurrency, "lane_concurrency does not go with routing to a pool's members: remove one of the two")
		}
	}
}

func (m *model) laneAssignment(s *subscription, routing value) v1alpha1.LaneAssignment {
	if !routing.given() {
		return v1alpha1.LanesUnspecified
	}
	assignment, _ := chooseKind(m, routing, laneAssignments)
	if assignment == v1alpha1.LanesByGroupingKey && s.topic != nil && s.topic.spec.Grouping == nil {
		m.note(routing, "%s has no key, so by_topic_key says nothing: the lanes are written as Unspecified", s.topic.at)
		return v1alpha1.LanesUnspecified
	}
	return assignment
}

func (in *input) subscriptionSpec() v1alpha1.SubscriptionSpec {
	s := in.subscription
	spec := s.spec
	spec.TopicRef.Name, spec.Boundary, spec.Requirements = v1alpha1.ObjectName(s.topic.name), &in.boundary, in.requirements
	if s.pool != nil {
		spec.Dispatch.PoolRef = new(s.pool.ref())
	}
	return spec
}
