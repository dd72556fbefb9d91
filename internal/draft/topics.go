package draft

import (
	"cmp"
	"slices"
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
)

// standInOrigin begins the id of a topic whose name cannot be seen.
const standInOrigin = "the topic of "

// topic is a transport as one namespace sees it.
type topic struct {
	namespace string
	// name is the broker's, and empty where it cannot be seen.
	name string
	// reader is the consumer that it was first found for, or nil if a broker's object gave it away.
	reader *Consumer
	// object is the broker's, or nil. It may be in another namespace.
	object *brokerTopic
	// declaredBy is nil for a topic that has no declaration.
	declaredBy *v1alpha1.ObjectRef
	// declaredElsewhere means that a Topic which this namespace may not subscribe to names its object.
	declaredElsewhere bool
}

type brokerTopic struct {
	ref        v1alpha1.RealRef
	partitions *int32
	// allowed are the other namespaces that may name it.
	allowed []string
}

// bindable reports whether a Topic's realizedBy can name its object.
func (t *topic) bindable() bool {
	if t.object == nil || evidence.Lookup(t.object.ref.GroupKind) == nil {
		return false
	}
	return t.object.ref.Namespace == t.namespace || slices.Contains(t.object.allowed, t.namespace) ||
		slices.Contains(t.object.allowed, v1alpha1.AllNamespaces)
}

// id tells it from every other topic in its namespace.
func (t *topic) id() string {
	switch {
	case t.object != nil:
		return t.object.ref.String()
	case t.name != "":
		return "topic " + t.name
	}
	return standInOrigin + t.reader.id()
}

// wish is the name that its Topic should have.
func (t *topic) wish() string {
	switch {
	case t.object != nil:
		return t.object.ref.Name
	case t.name != "":
		return t.name
	}
	return t.reader.Subject.Name + "-input"
}

type topics struct {
	// ofBrokers are those that a broker's object gave away, in order.
	ofBrokers []*topic
	byName    map[inNamespace]*topic
	anywhere  map[string][]*brokerTopic
}

type topicManifest struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		TopicName  string `json:"topicName"`
		QueueName  string `json:"queueName"`
		Name       string `json:"name"`
		ResourceID string `json:"resourceID"`
		Partitions int32  `json:"partitions"`
	} `json:"spec"`
}

func (f *Findings) readTopics() {
	ts := &topics{byName: map[inNamespace]*topic{}, anywhere: map[string][]*brokerTopic{}}
	f.topics = ts
	each(f, func(ref v1alpha1.RealRef, m *topicManifest) {
		name := cmp.Or(m.Spec.TopicName, m.Spec.QueueName, m.Spec.Name, m.Spec.ResourceID, ref.Name)
		if isKafkasOwn := strings.HasPrefix(name, "__"); isKafkasOwn {
			return
		}
		allowed := strings.ReplaceAll(string(m.Metadata.Annotations[v1alpha1.AllowedNamespacesAnnotation]), " ", "")
		object := &brokerTopic{ref: ref, allowed: strings.Split(allowed, ",")}
		if ref.GroupKind == kafkaTopicKind && m.Spec.Partitions > 0 {
			object.partitions = &m.Spec.Partitions
		}
		t := &topic{namespace: ref.Namespace, name: name, object: object}
		ts.ofBrokers = append(ts.ofBrokers, t)
		ts.anywhere[name] = append(ts.anywhere[name], object)
		key := inNamespace{ref.Namespace, name}
		if _, ambiguous := ts.byName[key]; ambiguous {
			// Two brokers have a topic of this name, and nothing says which one a consumer reads.
			t = nil
		}
		ts.byName[key] = t
	}, topicKinds...)
}

// of returns what a consumer reads, or nil for a Router.
func (ts *topics) of(c *Consumer) *topic {
	if c.Kind == v1alpha1.KindRouter {
		return nil
	}
	key := inNamespace{c.Subject.Namespace, c.Topic}
	if known := ts.byName[key]; known != nil {
		return known
	}
	t := &topic{namespace: key.namespace, name: c.Topic, reader: c}
	if namesakes := ts.anywhere[c.Topic]; len(namesakes) == 1 {
		t.object = namesakes[0]
	}
	if c.Topic != "" {
		ts.byName[key] = t
	}
	return t
}
