package draft

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
)

// Complete writes a recipe's declarations for one workload. Those that exist keep their names and all that they state.
func (f *Findings) Complete(word Word, impliedNamespace string) ([]byte, error) {
	r, all, err := word.recipe()
	if err != nil {
		return nil, err
	}
	found, err := f.workload(word.Target)
	if err != nil {
		return nil, err
	}
	c, err := f.choose(found, r.boundary.object.Ref().Kind, word.Topic)
	if err != nil {
		return nil, err
	}
	w := &completer{writer: f.newWriter(), word: word, recipe: r, recipes: all, consumer: c}
	declared := f.declared.byRef[ptr.Deref(c.DeclaredBy, v1alpha1.ObjectRef{})]
	switch example := r.boundary.object.DeepCopyObject().(type) {
	case *v1alpha1.Subscription:
		existing, _ := declared.(*v1alpha1.Subscription)
		w.subscription(cmp.Or(existing, &v1alpha1.Subscription{}), example.Spec)
	case *v1alpha1.Router:
		existing, _ := declared.(*v1alpha1.Router)
		w.router(cmp.Or(existing, &v1alpha1.Router{}), example.Spec)
	}
	if w.completed != nil {
		w.warn("this completes %s: apply it, or put it in place of what you saved", text.And(w.completed))
	}
	declarations, err := printAll(w.documents, impliedNamespace)
	heading := "From the recipe " + r.name + ". Its facts are your word: check each comment against your system.\n\n" + word.inOwnWords(r.summary)
	return append([]byte(comment("", heading)), declarations...), err
}

// completer answers the questions of a draft from a recipe. Its methods take a declaration that exists, or an empty one.
type completer struct {
	*writer
	word     Word
	recipe   *recipe
	recipes  []*recipe
	consumer *Consumer
	// completed names the documents that take the place of a declaration.
	completed []string
}

// reopen returns the metadata that a person wrote, since applying an object without it would remove it.
func (w *completer) reopen(declared v1alpha1.Object) metav1.ObjectMeta {
	if declared.GetName() != "" {
		w.completed = append(w.completed, declared.Ref().String())
	}
	annotations := maps.Clone(declared.GetAnnotations())
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	return metav1.ObjectMeta{Name: declared.GetName(), Namespace: declared.GetNamespace(), Labels: declared.GetLabels(), Annotations: annotations}
}

// takeComments gives a document the example's, but for those of settings, whose places differ.
func (w *completer) takeComments(d, example *document) {
	for path, lines := range example.comments {
		if !strings.HasPrefix(path, "spec.settings.") {
			d.comments[path] = w.word.inOwnWords(lines)
		}
	}
}

// answer gives an empty field the recipe's value. What is declared outranks a recipe, which could else hide a known fault.
func answer[T any](w *completer, d *document, path string, field *T, fromRecipe T) {
	var empty T
	switch {
	case equality.Semantic.DeepEqual(*field, empty):
		*field = fromRecipe
	case !equality.Semantic.DeepEqual(*field, fromRecipe):
		maps.DeleteFunc(d.comments, func(commented, _ string) bool { return strings.HasPrefix(commented, path) })
		w.warn("%s keeps its own %s, where the recipe differs", d.object.Ref(), path)
	}
}

func (w *completer) subscription(declared *v1alpha1.Subscription, example v1alpha1.SubscriptionSpec) {
	if example.Deduplication != nil {
		example.Deduplication.Key = v1alpha1.Tuple{v1alpha1.FieldPath(w.word.messageID())}
	}
	for i := range example.Requirements {
		if requirement := &example.Requirements[i]; requirement.Key != nil {
			requirement.Name, requirement.Key = w.word.requirementName(), w.word.key()
		}
	}
	topic, pool := w.topicFor(declared), w.poolFor(declared)
	object := &v1alpha1.Subscription{ObjectMeta: w.reopen(declared), Spec: *declared.Spec.DeepCopy()}
	d, spec := w.addSubscription(w.consumer, object, topic, pool), &object.Spec
	w.takeComments(d, w.recipe.boundary)
	if len(spec.Requirements) == 0 {
		spec.Settings = w.withoutGuesses(spec.Settings)
	}
	answer(w, d, "spec.delivery", &spec.Delivery, example.Delivery)
	answer(w, d, "spec.deduplication", &spec.Deduplication, example.Deduplication)
	answer(w, d, "spec.dispatch.routing", &spec.Dispatch.Routing, example.Dispatch.Routing)
	answer(w, d, "spec.dispatch.lanes", &spec.Dispatch.Lanes, example.Dispatch.Lanes)
	answer(w, d, "spec.dispatch.onFailure", &spec.Dispatch.OnFailure, example.Dispatch.OnFailure)
	answer(w, d, "spec.requirements", &spec.Requirements, example.Requirements)
	if example.RealizedBy != nil && spec.RealizedBy == nil {
		d.ask("Which " + example.RealizedBy.Kind + " does it read from? Name that in realizedBy.")
	}
	spec.Settings = w.withTopicName(d, w.bindSettings(d, w.recipe.boundary))
}

func (w *completer) router(declared *v1alpha1.Router, example v1alpha1.RouterSpec) {
	example.Routing.Key = w.word.key()
	for i := range example.Requirements {
		example.Requirements[i].Name, example.Requirements[i].Key = w.word.requirementName(), w.word.key()
	}
	pool := w.poolFor(declared)
	object := &v1alpha1.Router{ObjectMeta: w.reopen(declared), Spec: *declared.Spec.DeepCopy()}
	d, spec := w.addRouter(w.consumer, object, pool), &object.Spec
	w.takeComments(d, w.recipe.boundary)
	if len(spec.Requirements) == 0 {
		spec.Settings = w.withoutGuesses(spec.Settings)
	}
	answer(w, d, "spec.routing", &spec.Routing, example.Routing)
	answer(w, d, "spec.requirements", &spec.Requirements, example.Requirements)
	spec.Settings = w.bindSettings(d, w.recipe.boundary)
}

// topicFor completes the Subscription's Topic, unless that is another's to describe or is described already.
func (w *completer) topicFor(subscription *v1alpha1.Subscription) v1alpha1.ObjectRef {
	own, known := w.declared.topicOf(subscription), w.declared.topics(w.consumer.topic)
	if outOfSight := subscription.Name != "" && own == nil; outOfSight || subscription.Spec.Declared() {
		return subscription.Topic()
	}
	if own != nil && isStandIn(own) && !own.Spec.Declared() && len(known) > 0 && !slices.Contains(known, own) {
		w.warn("delete %s, which only stood in for %s", own.Ref(), known[0].Ref())
		own = nil
	}
	described := slices.DeleteFunc(slices.Clone(known), func(t *v1alpha1.Topic) bool { return !t.Spec.Declared() })
	declared := cmp.Or(own, first(described), first(known), &v1alpha1.Topic{})
	switch grouping := declared.Spec.Grouping; {
	case grouping != nil && grouping.Key != nil && !slices.Equal(grouping.Key, w.word.key()):
		w.warn("%s is declared already, and groups by another key than --key", declared.Ref())
	case declared.Spec.Declared():
	case declared.Name != "" && declared.Namespace != w.consumer.Subject.Namespace:
		w.warn("%s declares no grouping or ordering: ask its owner to", declared.Ref())
	default:
		return w.topic(declared)
	}
	return declared.Ref()
}

func (w *completer) topic(declared *v1alpha1.Topic) v1alpha1.ObjectRef {
	example := w.recipe.topic.object.DeepCopyObject().(*v1alpha1.Topic).Spec
	if example.Grouping != nil {
		example.Grouping.Key = w.word.key()
	}
	object := &v1alpha1.Topic{ObjectMeta: w.reopen(declared), Spec: *declared.Spec.DeepCopy()}
	d, spec := w.addTopic(w.consumer.topic, object), &object.Spec
	w.takeComments(d, w.recipe.topic)
	if example.MessageIdentity != nil {
		example.MessageIdentity.Key = v1alpha1.Tuple{v1alpha1.FieldPath(w.word.messageID())}
		d.comments["spec.messageIdentity"] += "\nIf another field identifies a message, give it with --message-id."
	}
	spec.Transport = example.Transport
	answer(w, d, "spec.messageIdentity", &spec.MessageIdentity, example.MessageIdentity)
	spec.Settings = w.bindSettings(d, w.recipe.topic)
	if w.consumer.Topic == "" && spec.RealizedBy == nil {
		d.heading += "\nName it with --topic, to bind the broker's objects."
		w.warn("nothing shows which topic %s reads, so no broker's object is checked: name it with --topic", w.consumer.Subject)
	}
	return object.Ref()
}

func (w *completer) poolFor(boundary v1alpha1.Boundary) v1alpha1.ObjectRef {
	declared := cmp.Or(w.declared.poolOf(boundary), first(w.declared.pools(w.consumer.Subject)), &v1alpha1.ExecutionPool{})
	object := &v1alpha1.ExecutionPool{ObjectMeta: w.reopen(declared), Spec: *declared.Spec.DeepCopy()}
	d, spec := w.addPool(w.consumer, object), &object.Spec
	w.takeComments(d, w.recipe.pool)
	// A pool must have these two, so a plain draft leaves them open with values that promise nothing.
	if unanswered := spec.MemberConcurrency.Type == v1alpha1.ConcurrencyUnspecified && spec.Handover == v1alpha1.HandoverNone; unanswered {
		spec.Handover, spec.Settings = "", w.withoutGuesses(spec.Settings)
	}
	if spec.MemberConcurrency.Type == v1alpha1.ConcurrencyUnspecified {
		spec.MemberConcurrency = v1alpha1.Concurrency{}
	}
	spec.Settings = w.withOtherLimits(w.bindSettings(d, w.recipe.pool))
	example := w.recipe.pool.object.(*v1alpha1.ExecutionPool).Spec
	// A limit above 1 is only the recipe's example, and no proof rests on it.
	if limit := example.MemberConcurrency.Limit; limit != nil && *limit > 1 {
		example.MemberConcurrency = cmp.Or(spec.MemberConcurrency, w.ownConcurrency(spec.Settings))
		d.comments["spec.memberConcurrency"] = "How many invocations one pod runs at once. The lanes keep a key's messages apart."
	}
	answer(w, d, "spec.memberConcurrency", &spec.MemberConcurrency, example.MemberConcurrency)
	answer(w, d, "spec.handover", &spec.Handover, example.Handover)
	return object.Ref()
}

func (w *completer) ownConcurrency(settings []v1alpha1.Setting) v1alpha1.Concurrency {
	for _, setting := range settings {
		if limit, err := strconv.ParseInt(w.consumer.workload.value(setting.Name), 10, 32); err == nil && limit > 0 {
			return v1alpha1.Concurrency{Type: v1alpha1.ConcurrencyBounded, Limit: new(int32(limit))}
		}
	}
	return v1alpha1.Concurrency{Type: v1alpha1.ConcurrencyUnspecified}
}
