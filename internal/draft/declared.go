package draft

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// originAnnotation says what a declaration was drafted from, where no realizedBy can. A later draft knows it by that.
const originAnnotation = "topology.conseqa.dev/drafted-from"

// declarations finds those of the input by what they describe.
type declarations struct {
	byRef map[v1alpha1.ObjectRef]v1alpha1.Object
	// naming holds those whose realizedBy or settings name a real object.
	naming   map[v1alpha1.RealRef][]v1alpha1.Object
	byOrigin map[inNamespace][]v1alpha1.Object
	byPool   map[v1alpha1.ObjectRef][]v1alpha1.Boundary
	// byService holds those that have observedBy.
	byService map[inNamespace][]v1alpha1.Boundary
}

func indexDeclarations(objects []v1alpha1.Object) *declarations {
	d := &declarations{
		byRef:     map[v1alpha1.ObjectRef]v1alpha1.Object{},
		naming:    map[v1alpha1.RealRef][]v1alpha1.Object{},
		byOrigin:  map[inNamespace][]v1alpha1.Object{},
		byPool:    map[v1alpha1.ObjectRef][]v1alpha1.Boundary{},
		byService: map[inNamespace][]v1alpha1.Boundary{},
	}
	for _, object := range slices.SortedFunc(slices.Values(objects), func(a, b v1alpha1.Object) int { return a.Ref().Compare(b.Ref()) }) {
		d.add(object)
	}
	return d
}

func (d *declarations) add(object v1alpha1.Object) {
	namespace := object.GetNamespace()
	d.byRef[object.Ref()] = object
	if ref, bound := object.RealizedBy(); bound {
		d.naming[ref] = append(d.naming[ref], object)
	}
	for _, setting := range object.Settings() {
		// A setting with a name may be in a workload that it does not run on.
		if in := setting.ObjectRef; in != nil && setting.JSONPath != "" {
			ref := v1alpha1.RealRef{GroupKind: kindOf(in), Namespace: namespace, Name: string(in.Name)}
			d.naming[ref] = append(d.naming[ref], object)
		}
	}
	if origin := object.GetAnnotations()[originAnnotation]; origin != "" {
		key := inNamespace{namespace, origin}
		d.byOrigin[key] = append(d.byOrigin[key], object)
	}
	if boundary, isBoundary := object.(v1alpha1.Boundary); isBoundary {
		if pool, named := boundary.Pool(); named {
			d.byPool[pool] = append(d.byPool[pool], boundary)
		}
		if by := boundary.Observed(); by != nil {
			key := inNamespace{namespace, by.Service}
			d.byService[key] = append(d.byService[key], boundary)
		}
	}
}

func kindOf(ref *v1alpha1.SettingObjectRef) schema.GroupKind {
	return schema.GroupKind{Group: ref.APIGroup, Kind: ref.Kind}
}

func only[T v1alpha1.Object](objects []v1alpha1.Object) (kept []T) {
	for _, object := range objects {
		if wanted, is := object.(T); is {
			kept = append(kept, wanted)
		}
	}
	return kept
}

// unbound returns the declaration of that name, if it names no real object. It is taken to mean its namesake.
func (d *declarations) unbound(kind v1alpha1.Kind, namespace, name string) []v1alpha1.Object {
	object := d.byRef[v1alpha1.ObjectRef{Kind: kind, Namespace: namespace, Name: stem(name)}]
	if object == nil || object.GetAnnotations()[originAnnotation] != "" {
		return nil
	}
	if _, bound := object.RealizedBy(); bound {
		return nil
	}
	return []v1alpha1.Object{object}
}

func (d *declarations) pools(subject v1alpha1.RealRef) []*v1alpha1.ExecutionPool {
	drafted := d.byOrigin[inNamespace{subject.Namespace, poolOrigin(subject)}]
	namesake := d.unbound(v1alpha1.KindExecutionPool, subject.Namespace, subject.Name)
	return only[*v1alpha1.ExecutionPool](slices.Concat(d.naming[subject], drafted, namesake))
}

func poolOrigin(subject v1alpha1.RealRef) string { return subject.Kind + "/" + subject.Name }

// topics lists those that describe a topic, and that its namespace may subscribe to.
func (d *declarations) topics(t *topic) []*v1alpha1.Topic {
	var naming []v1alpha1.Object
	if t.object != nil {
		naming = d.naming[t.object.ref]
	}
	drafted := d.byOrigin[inNamespace{t.namespace, t.id()}]
	all := only[*v1alpha1.Topic](slices.Concat(naming, drafted, d.unbound(v1alpha1.KindTopic, t.namespace, t.wish())))
	// The input may lack the broker's object that a Topic names.
	if namesake, _ := d.byRef[v1alpha1.ObjectRef{Kind: v1alpha1.KindTopic, Namespace: t.namespace, Name: t.name}].(*v1alpha1.Topic); namesake != nil {
		if ref, bound := namesake.RealizedBy(); bound && t.object == nil && ref.Name == t.name {
			all = append(all, namesake)
		}
	}
	return slices.DeleteFunc(all, func(declared *v1alpha1.Topic) bool { return !declared.Allows(t.namespace) })
}

// topicOf is nil for a Router, and where the input lacks the Topic.
func (d *declarations) topicOf(boundary v1alpha1.Boundary) (declared *v1alpha1.Topic) {
	if subscription, isSubscription := boundary.(*v1alpha1.Subscription); isSubscription {
		declared, _ = d.byRef[subscription.Topic()].(*v1alpha1.Topic)
	}
	return declared
}

// isStandIn reports whether a Topic was drafted for a consumer that showed none.
func isStandIn(declared *v1alpha1.Topic) bool {
	return strings.HasPrefix(declared.Annotations[originAnnotation], standInOrigin)
}

// poolOf is nil where the input lacks the pool.
func (d *declarations) poolOf(boundary v1alpha1.Boundary) *v1alpha1.ExecutionPool {
	ref, _ := boundary.Pool()
	pool, _ := d.byRef[ref].(*v1alpha1.ExecutionPool)
	return pool
}

// observers lists those that pick some of the same spans.
func (d *declarations) observers(namespace string, by *v1alpha1.ObservedBy) (found []v1alpha1.Boundary) {
	if by == nil {
		return nil
	}
	for _, boundary := range d.byService[inNamespace{namespace, by.Service}] {
		other := boundary.Observed()
		sameGroup := other.Group == by.Group || other.Group == "" || by.Group == ""
		if boundary.Ref().Kind == v1alpha1.KindSubscription && cmp.Or(other.Destination, by.Destination) == by.Destination && sameGroup {
			found = append(found, boundary)
		}
	}
	return found
}
