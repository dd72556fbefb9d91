package draft

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
)

// Findings are what an input reveals.
type Findings struct {
	// Consumers are sorted by namespace and name.
	Consumers []*Consumer
	// Warnings say what could not be read, and what in a draft most needs checking.
	Warnings []string

	input     *Input
	refs      map[schema.GroupKind][]v1alpha1.RealRef
	workloads *workloads
	topics    *topics
	declared  *declarations
	// pubSubs are by namespace.
	pubSubs map[string][]pubSub
	// bySubject and byGroup are where a new sighting may meet an earlier one.
	bySubject map[v1alpha1.RealRef][]*Consumer
	byGroup   map[inNamespace][]*Consumer
}

type inNamespace struct{ namespace, name string }

// Consumer is one way by which messages or requests reach one workload.
type Consumer struct {
	// Kind is what would declare it: a Subscription or a Router.
	Kind v1alpha1.Kind
	// Subject is its workload or, where that is not known, what gave it away.
	Subject v1alpha1.RealRef
	// Topic and Group have the broker's names, and are empty where they cannot be seen.
	Topic, Group string
	// Clues say what gave it away, as in "it sets KAFKA_GROUP_ID". They are safe to print.
	Clues []string
	// DeclaredBy is nil for a consumer that has no declaration.
	DeclaredBy *v1alpha1.ObjectRef

	workload *workload
	// container is the one whose settings gave it away.
	container *container
	// objects are the other real objects that describe it.
	objects []v1alpha1.RealRef
	// service is its name in the spans that were read.
	service string
	// spanGroup is the group that those spans name.
	spanGroup string
	header    string
	port      *int32
	topic     *topic
	// topicGiven means that Topic is the user's word, and was not found.
	topicGiven bool
}

// String reads "Deployment shop/worker, which reads orders".
func (c *Consumer) String() string {
	if c.Topic == "" {
		return text.Plain(c.Subject.String())
	}
	return text.Plain(c.Subject.String()) + ", which reads " + text.Word(c.Topic)
}

// Labels are those of its workload, if that is known.
func (c *Consumer) Labels() labels.Set {
	set := labels.Set{}
	if c.workload != nil {
		for key, value := range c.workload.labels {
			set[key] = string(value)
		}
	}
	return set
}

// Find lists the consumers, and says of each whether it is declared.
func Find(input *Input) *Findings {
	f := &Findings{
		input: input, refs: refsByKind(input.Real), Warnings: slices.Clone(input.Warnings),
		bySubject: map[v1alpha1.RealRef][]*Consumer{}, byGroup: map[inNamespace][]*Consumer{},
	}
	f.readWorkloads()
	f.readTopics()
	f.findByKEDA()
	f.findByKnative()
	f.findByDapr()
	f.findByIstio()
	f.findBySpans()
	f.findBySettings()
	// A broker's object names no workload, so it joins the consumer that names it.
	f.findByBrokers()
	slices.SortStableFunc(f.Consumers, func(a, b *Consumer) int {
		return cmp.Or(compareRefs(a.Subject, b.Subject), cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Group, b.Group))
	})
	for _, c := range f.Consumers {
		c.topic = f.topics.of(c)
	}
	f.markDeclared()
	return f
}

func (f *Findings) warn(format string, args ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
}

// Undeclared lists the consumers that have no declaration.
func (f *Findings) Undeclared() []*Consumer {
	return slices.DeleteFunc(slices.Clone(f.Consumers), func(c *Consumer) bool { return c.DeclaredBy != nil })
}

// addFor adds a sighting for each workload or, with none, for its own subject.
func (f *Findings) addFor(workloads []*workload, sighting Consumer) {
	if len(workloads) == 0 {
		f.add(sighting)
	}
	for _, w := range workloads {
		sighting.workload, sighting.Subject = w, w.ref
		f.add(sighting)
	}
}

// addEach adds a sighting for each topic or, with none, for one that is not known.
func (f *Findings) addEach(topics []string, sighting Consumer) {
	if len(topics) == 0 {
		f.add(sighting)
	}
	for _, topic := range topics {
		sighting.Topic = topic
		f.add(sighting)
	}
}

// add joins a sighting to each consumer that it can be, or else starts one.
func (f *Findings) add(sighting Consumer) {
	sighting.Kind = cmp.Or(sighting.Kind, v1alpha1.KindSubscription)
	sighting.Topic, sighting.Group = safeName(sighting.Topic), safeName(sighting.Group)
	if !f.join(f.bySubject[sighting.Subject], &sighting) {
		c := &Consumer{Kind: sighting.Kind, Subject: sighting.Subject, workload: sighting.workload, header: sighting.header, port: sighting.port}
		f.Consumers = append(f.Consumers, c)
		f.bySubject[c.Subject] = append(f.bySubject[c.Subject], c)
		f.merge(c, &sighting)
	}
}

func (f *Findings) join(candidates []*Consumer, sighting *Consumer) (joined bool) {
	for _, c := range candidates {
		if c.canBe(sighting) {
			f.merge(c, sighting)
			joined = true
		}
	}
	return joined
}

func (c *Consumer) canBe(other *Consumer) bool {
	agree := func(a, b string) bool { return a == b || a == "" || b == "" }
	// Two Triggers on one Broker are two consumers, even of one workload.
	sameSort := len(c.objects) > 0 && len(other.objects) > 0 && c.objects[0].GroupKind == other.objects[0].GroupKind
	return c.Kind == other.Kind && agree(c.Topic, other.Topic) && agree(c.Group, other.Group) && !sameSort
}

func (f *Findings) merge(c, sighting *Consumer) {
	if c.Group == "" && sighting.Group != "" {
		key := inNamespace{c.Subject.Namespace, sighting.Group}
		f.byGroup[key] = append(f.byGroup[key], c)
	}
	c.Topic, c.Group = cmp.Or(c.Topic, sighting.Topic), cmp.Or(c.Group, sighting.Group)
	c.service, c.spanGroup = cmp.Or(c.service, sighting.service), cmp.Or(c.spanGroup, sighting.spanGroup)
	c.container = cmp.Or(c.container, sighting.container)
	c.objects = append(c.objects, sighting.objects...)
	for _, clue := range sighting.Clues {
		if clue = text.Plain(clue); !slices.Contains(c.Clues, clue) {
			c.Clues = append(c.Clues, clue)
		}
	}
}

// object returns the one of a kind that describes the consumer.
func (c *Consumer) object(kind schema.GroupKind) (v1alpha1.RealRef, bool) {
	at := slices.IndexFunc(c.objects, func(ref v1alpha1.RealRef) bool { return ref.GroupKind == kind })
	if at < 0 {
		return v1alpha1.RealRef{}, false
	}
	return c.objects[at], true
}

// id tells it from every other consumer in its namespace.
func (c *Consumer) id() string {
	id := c.Subject.Kind + "/" + c.Subject.Name
	if c.Topic != "" {
		id += " topic " + c.Topic
	}
	if c.Group != "" {
		id += " group " + c.Group
	}
	return id
}
