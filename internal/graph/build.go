package graph

import (
	"maps"
	"slices"
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/verify"
	"conseqa.dev/conseqa-operator/internal/verify/snapshot"
)

// Scope chooses what is drawn. The zero value is everything.
type Scope struct {
	// Namespace, if set, keeps to its objects and their neighbours.
	Namespace string
	// Focus, if set, keeps to one object and its neighbours.
	Focus v1alpha1.ObjectRef
	// Failing keeps to what is not Ready, or is so only by a waiver.
	Failing bool
	// Hides, if set, reports whether a Topic could not be read or, for another
	// kind, whether part of its namespace could not.
	Hides func(v1alpha1.ObjectRef) bool
}

// Holds reports whether an object is drawn for its own sake, with all its neighbours.
func (s Scope) Holds(ref v1alpha1.ObjectRef) bool {
	if s.Focus.Name != "" {
		return ref == s.Focus
	}
	return s.Namespace == "" || ref.Namespace == s.Namespace
}

func (s Scope) hides(ref v1alpha1.ObjectRef) bool { return s.Hides != nil && s.Hides(ref) }

// place is an object and the namespace that it is drawn in.
type place struct {
	ref       v1alpha1.ObjectRef
	namespace string
}

type builder struct {
	verifier *verify.Verifier
	scope    Scope
	boxes    map[string]*box
	nodes    map[place]*node
}

// Build draws the objects in scope, the users of their Topics and pools, and
// the Topic, pool and entities of every boundary among them.
func Build(verifier *verify.Verifier, scope Scope) *Graph {
	objects := verifier.Objects()
	var refs []v1alpha1.ObjectRef
	for object := range objects.All() {
		if scope.Holds(object.Ref()) {
			refs = append(append(refs, object.Ref()), objects.Dependents(object)...)
		}
	}
	if focus, isBoundary := objects.Get(scope.Focus).(v1alpha1.Boundary); isBoundary {
		for _, entity := range snapshot.EntitiesOf(focus) {
			refs = append(refs, objects.Peers(entity)...)
		}
	}
	refs = verify.Distinct(refs)
	if scope.Failing {
		refs = slices.DeleteFunc(refs, func(ref v1alpha1.ObjectRef) bool { return verifier.Assess(objects.Get(ref)) == nil })
	}
	b := &builder{verifier: verifier, scope: scope, boxes: map[string]*box{}, nodes: map[place]*node{}}
	for _, ref := range refs {
		if boundary, ok := objects.Get(ref).(v1alpha1.Boundary); ok {
			b.addBoundary(verifier.Chain(boundary))
		} else {
			b.dependency(ref, ref.Namespace)
		}
	}
	byName := func(a, b *box) int { return strings.Compare(a.name, b.name) }
	return &Graph{boxes: arrange(slices.SortedFunc(maps.Values(b.boxes), byName))}
}

func (b *builder) add(at place) *node {
	home := b.boxes[at.namespace]
	if home == nil {
		home = &box{name: at.namespace}
		b.boxes[at.namespace] = home
	}
	n := &node{serial: len(b.nodes), box: home, column: columnOf(at.ref.Kind), tone: plain, focused: at.ref == b.scope.Focus}
	n.sayName(at)
	home.columns[n.column] = append(home.columns[n.column], n)
	b.nodes[at] = n
	return n
}

func (b *builder) addBoundary(c *verify.Chain) {
	n := b.add(place{c.Ref, c.Ref.Namespace})
	n.unknown = b.partlyHidden(c.Ref)
	if c.Subscription != nil {
		topic := b.dependency(c.Subscription.Topic(), c.Ref.Namespace)
		n.topic = &edge{from: topic, to: n, label: transportLabel(c)}
		topic.users = append(topic.users, n)
		if n.topic.leavesNamespace() {
			n.topic.label = append(wrap("from "+c.Subscription.Topic().Name, labelCells), n.topic.label...)
		}
	}
	if ref, named := c.Boundary.Pool(); named {
		pool := b.dependency(ref, c.Ref.Namespace)
		n.pool = &edge{from: n, to: pool, label: dispatchLabel(c)}
		pool.users = append(pool.users, n)
	}
	for _, named := range snapshot.EntitiesOf(c.Boundary) {
		entity := b.entity(named)
		n.entities = append(n.entities, &edge{from: n, to: entity, toEntity: true})
		entity.users = append(entity.users, n)
		n.unknown = n.unknown || entity.unknown
	}
	n.sayBoundary(c)
	n.sayEvidence(b.verifier.Conformance(c.Boundary))
	if c.Boundary.Observed() != nil {
		n.sayObserved(b.verifier.Observation(c.Boundary), b.verifier.Now())
	}
}

// partlyHidden reports whether part of a boundary's namespace, or its Topic, could not be read.
func (b *builder) partlyHidden(boundary v1alpha1.ObjectRef) bool {
	subscription, isSubscription := b.verifier.Objects().Get(boundary).(*v1alpha1.Subscription)
	topicHidden := isSubscription && b.verifier.Objects().Get(subscription.Topic()) == nil && b.scope.hides(subscription.Topic())
	return topicHidden || b.scope.hides(boundary)
}

// dependency returns the node of a Topic or pool, as a user in that namespace
// finds it. A Topic that refuses the user has a stand-in beside the user, so no
// edge joins the two.
func (b *builder) dependency(ref v1alpha1.ObjectRef, userNamespace string) *node {
	object := b.verifier.Objects().Get(ref)
	at := place{ref, ref.Namespace}
	if topic, ok := object.(*v1alpha1.Topic); ok && !topic.Allows(userNamespace) {
		at.namespace = userNamespace
	}
	if n := b.nodes[at]; n != nil {
		return n
	}
	n := b.add(at)
	switch {
	case at.namespace != ref.Namespace:
		n.focused = false
		n.conclude(missing, "Does not allow namespace "+userNamespace)
	case object != nil:
		n.sayFacts(object)
		n.sayEvidence(b.verifier.Conformance(object))
	case b.scope.hides(ref):
		n.conclude(hidden, "Hidden: you may not read it")
	default:
		n.conclude(missing, "Missing")
	}
	return n
}
