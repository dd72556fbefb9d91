package draft

import (
	"slices"

	"k8s.io/utils/ptr"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// candidates lists the boundaries that may be the consumer's. One that runs on another workload is
// not, so a canary is undeclared though it shares its topic and its service's name.
func (d *declarations) candidates(c *Consumer) (found []v1alpha1.Boundary) {
	for _, pool := range d.pools(c.Subject) {
		found = append(found, d.byPool[pool.Ref()]...)
	}
	others := d.observers(c.Subject.Namespace, c.observedBy())
	if len(c.objects) > 0 {
		others = append(others, only[v1alpha1.Boundary](d.naming[c.objects[0]])...)
	}
	for _, boundary := range others {
		if c.workload == nil || !d.runsOnWorkload(boundary) {
			found = append(found, boundary)
		}
	}
	return slices.DeleteFunc(found, func(boundary v1alpha1.Boundary) bool { return boundary.Ref().Kind != c.Kind })
}

func (d *declarations) runsOnWorkload(boundary v1alpha1.Boundary) bool {
	pool := d.poolOf(boundary)
	return pool != nil && pool.Spec.RealizedBy != nil
}

// surelyIs reports whether a candidate reads the consumer's own topic.
func (d *declarations) surelyIs(boundary v1alpha1.Boundary, c *Consumer) bool {
	subscription, isSubscription := boundary.(*v1alpha1.Subscription)
	return !isSubscription || slices.ContainsFunc(d.topics(c.topic), func(t *v1alpha1.Topic) bool { return t.Ref() == subscription.Topic() })
}

// mayBe reports whether nothing shows that a candidate reads another topic. People name Topics as they like.
func (d *declarations) mayBe(boundary v1alpha1.Boundary, c *Consumer) bool {
	declared := d.topicOf(boundary)
	return declared == nil || declared.Spec.RealizedBy == nil || c.topic.object == nil
}

// markDeclared gives each boundary to at most one consumer of a workload, so a second topic is not hidden by the first.
func (f *Findings) markDeclared() {
	d := indexDeclarations(f.input.Declarations)
	f.declared = d
	for _, t := range f.topics.ofBrokers {
		f.markTopic(t)
	}
	type use struct {
		subject  v1alpha1.RealRef
		boundary v1alpha1.ObjectRef
	}
	used := map[use]bool{}
	for _, matches := range []func(v1alpha1.Boundary, *Consumer) bool{d.surelyIs, d.mayBe} {
		for _, c := range f.Undeclared() {
			f.markTopic(c.topic)
			for _, boundary := range d.candidates(c) {
				if this := (use{c.Subject, boundary.Ref()}); !used[this] && matches(boundary, c) {
					used[this] = true
					c.declaredAs(boundary)
					break
				}
			}
		}
	}
}

func (f *Findings) markTopic(t *topic) {
	if t == nil || t.declaredBy != nil {
		return
	}
	if declared := f.declared.topics(t); len(declared) > 0 {
		t.declaredBy = new(declared[0].Ref())
	} else if t.reader == nil {
		// A broker's object is also declared by a Topic in a namespace of its own.
		t.declaredElsewhere = len(only[*v1alpha1.Topic](f.declared.naming[t.object.ref])) > 0
	}
}

func (c *Consumer) declaredAs(boundary v1alpha1.Boundary) {
	c.DeclaredBy = new(boundary.Ref())
	if subscription, isSubscription := boundary.(*v1alpha1.Subscription); isSubscription && c.topic.declaredBy == nil {
		c.topic.declaredBy = new(subscription.Topic())
	}
}

// ofNamed finds the declaration of a consumer that the user's word made or changed, among those that the workload's others leave.
func (d *declarations) ofNamed(c *Consumer, others []*Consumer) *v1alpha1.ObjectRef {
	free := slices.DeleteFunc(d.candidates(c), func(boundary v1alpha1.Boundary) bool {
		return slices.ContainsFunc(others, func(other *Consumer) bool { return ptr.Equal(other.DeclaredBy, new(boundary.Ref())) })
	})
	for _, matches := range []func(v1alpha1.Boundary, *Consumer) bool{d.surelyIs, d.namesNoOtherTopic} {
		if at := slices.IndexFunc(free, func(boundary v1alpha1.Boundary) bool { return matches(boundary, c) }); at >= 0 {
			return new(free[at].Ref())
		}
	}
	return nil
}

// namesNoOtherTopic is stricter than mayBe, so that a second --topic gets a Subscription of its own.
func (d *declarations) namesNoOtherTopic(boundary v1alpha1.Boundary, c *Consumer) bool {
	declared := d.topicOf(boundary)
	if c.Topic == "" || declared == nil {
		return true
	}
	return declared.Spec.RealizedBy == nil && (declared.Annotations[originAnnotation] == "" || isStandIn(declared))
}
