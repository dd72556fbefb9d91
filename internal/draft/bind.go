package draft

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
)

// writer names new declarations, and binds them to what was found. It states no fact.
type writer struct {
	*Findings
	names     *namer
	documents []*document
	// written holds the new boundaries that have observedBy.
	written *declarations
}

func (f *Findings) newWriter() *writer {
	return &writer{Findings: f, names: newNamer(f.input.Declarations), written: indexDeclarations(nil)}
}

// start names an object, unless it has a name.
func (w *writer) start(object v1alpha1.Object, namespace, wish, heading string) *document {
	ref := object.Ref()
	if ref.Name == "" {
		ref = w.names.claim(ref.Kind, namespace, wish)
	}
	d := newDocument(object, ref, heading)
	w.documents = append(w.documents, d)
	return d
}

func (w *writer) addTopic(t *topic, object *v1alpha1.Topic) *document {
	d := w.start(object, t.namespace, t.wish(), t.heading())
	if object.Spec.RealizedBy != nil {
		return d
	}
	delete(object.Annotations, originAnnotation)
	if t.bindable() {
		ref := t.object.ref
		object.Spec.RealizedBy = &v1alpha1.TopicRealization{Partitions: t.object.partitions}
		object.Spec.RealizedBy.TopicTarget = v1alpha1.TopicTarget{APIGroup: ref.Group, Kind: ref.Kind, Name: v1alpha1.ObjectName(ref.Name)}
		if ref.Namespace != t.namespace {
			object.Spec.RealizedBy.Namespace = ref.Namespace
		}
		if ref.GroupKind == kafkaTopicKind && t.object.partitions == nil {
			d.ask("How many partitions does it have? Put the number in realizedBy.partitions.")
		}
		return d
	}
	metav1.SetMetaDataAnnotation(&object.ObjectMeta, originAnnotation, t.id())
	if t.object == nil {
		d.ask("Does a KafkaTopic or a Queue stand behind it? Name that in realizedBy.")
	} else if t.object.ref.Namespace != t.namespace {
		d.ask("Is it "+t.object.ref.String()+"? For realizedBy to name that, it needs the annotation",
			v1alpha1.AllowedNamespacesAnnotation+": "+t.namespace)
	}
	return d
}

func (t *topic) heading() string {
	switch {
	case t.reader == nil:
		return "Found " + t.object.ref.String() + "."
	case t.name == "":
		return "Which topic does " + t.reader.String() + " read? Nothing says, so this one stands in for it."
	case t.reader.topicGiven:
		return "The topic " + text.Word(t.name) + ", as you named it. No manifest shows that " + text.Plain(t.reader.Subject.String()) + " reads it."
	}
	return "Found the topic " + text.Word(t.name) + ": " + text.Plain(t.reader.Subject.String()) + " reads it."
}

func (w *writer) addPool(c *Consumer, object *v1alpha1.ExecutionPool) *document {
	d := w.start(object, c.Subject.Namespace, c.Subject.Name, "The workers of "+text.Plain(c.Subject.String())+".")
	if object.Spec.RealizedBy != nil {
		return d
	}
	delete(object.Annotations, originAnnotation)
	if c.workload.bindable() {
		ref := c.workload.ref
		target := v1alpha1.ExecutionPoolTarget{APIGroup: ref.Group, Kind: ref.Kind, Name: v1alpha1.ObjectName(ref.Name)}
		object.Spec.RealizedBy = &v1alpha1.ExecutionPoolRealization{ExecutionPoolTarget: target}
		return d
	}
	metav1.SetMetaDataAnnotation(&object.ObjectMeta, originAnnotation, poolOrigin(c.Subject))
	d.ask("Which Deployment, StatefulSet, Rollout or Knative Service runs them? Name it in realizedBy.")
	return d
}

func (w *writer) startBoundary(object v1alpha1.Boundary, c *Consumer) *document {
	wish := c.Subject.Name
	if len(w.bySubject[c.Subject]) > 1 && c.Topic != "" {
		wish += "-" + c.Topic
	}
	heading := "Found " + c.String() + ":\n- " + strings.Join(c.Clues, "\n- ")
	if c.Group != "" {
		heading += "\nIts group is " + text.Word(c.Group) + "."
	}
	return w.start(object, c.Subject.Namespace, wish, heading)
}

func (w *writer) addSubscription(c *Consumer, object *v1alpha1.Subscription, topic, pool v1alpha1.ObjectRef) *document {
	spec := &object.Spec
	spec.TopicRef = v1alpha1.TopicRef{Name: v1alpha1.ObjectName(topic.Name)}
	if topic.Namespace != c.Subject.Namespace {
		spec.TopicRef.Namespace = topic.Namespace
	}
	spec.Dispatch = cmp.Or(spec.Dispatch, &v1alpha1.Dispatch{})
	spec.Dispatch.PoolRef = &v1alpha1.PoolRef{Name: v1alpha1.ObjectName(pool.Name)}
	if ref, found := c.object(jetStreamConsumerKind); found && spec.RealizedBy == nil {
		target := v1alpha1.SubscriptionTarget{APIGroup: ref.Group, Kind: ref.Kind, Name: v1alpha1.ObjectName(ref.Name)}
		spec.RealizedBy = &v1alpha1.SubscriptionRealization{SubscriptionTarget: target}
	}
	d := w.startBoundary(object, c)
	by, namespace := c.observedBy(), c.Subject.Namespace
	// A span that two declarations pick is skipped, so a second would blind the first.
	rivals := append(w.declared.observers(namespace, by), w.written.observers(namespace, by)...)
	switch {
	case spec.ObservedBy != nil:
	case by == nil:
		d.ask("Which spans are its invocations?", "observedBy: {service: SERVICE, destination: TOPIC}")
	case len(rivals) > 0:
		d.ask("It has no observedBy, since " + rivals[0].Ref().String() + " picks the same spans.")
	default:
		spec.ObservedBy = by
		w.written.add(object)
	}
	return d
}

func (w *writer) addRouter(c *Consumer, object *v1alpha1.Router, pool v1alpha1.ObjectRef) *document {
	spec := &object.Spec
	spec.PoolRef = v1alpha1.PoolRef{Name: v1alpha1.ObjectName(pool.Name)}
	d := w.startBoundary(object, c)
	spec.Boundary = cmp.Or(spec.Boundary, v1alpha1.OperationInput{Operation: object.Name, Input: "request"})
	if ref, found := c.object(destinationRuleKind); found && spec.RealizedBy == nil {
		target := v1alpha1.RouterTarget{APIGroup: ref.Group, Kind: ref.Kind, Name: v1alpha1.ObjectName(ref.Name)}
		spec.RealizedBy = &v1alpha1.RouterRealization{RouterTarget: target, Header: c.header, Port: c.port}
	}
	if spec.RealizedBy == nil {
		d.ask("Does a DestinationRule hash its requests? Name that in realizedBy.")
	}
	if spec.ObservedBy == nil {
		d.ask("Which spans are its invocations?", "observedBy: {service: SERVICE, span: NAME, keyAttributes: [ATTRIBUTE]}")
	}
	return d
}
