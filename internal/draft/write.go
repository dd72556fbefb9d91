package draft

import (
	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

const settingsComment = "These count once their facts are declared. The defaults are those of the recipes' clients."

// Write drafts all that is undeclared, with a question in place of each fact. Objects in
// impliedNamespace name no namespace, so that they go wherever their manifests go.
func (f *Findings) Write(impliedNamespace string) ([]byte, error) {
	all, err := allRecipes()
	if err != nil {
		return nil, err
	}
	w := &questioner{f.newWriter(), map[*topic]v1alpha1.ObjectRef{}, map[v1alpha1.RealRef]v1alpha1.ObjectRef{}}
	for _, t := range f.topics.ofBrokers {
		if !t.declaredElsewhere {
			w.topic(t)
		}
	}
	for _, c := range f.Undeclared() {
		poolSettings, settings := f.recognise(all, c)
		if c.Kind == v1alpha1.KindRouter {
			w.router(c, w.pool(c, poolSettings), settings)
		} else {
			w.subscription(c, w.topic(c.topic), w.pool(c, poolSettings), settings)
		}
	}
	return printAll(w.documents, impliedNamespace)
}

// questioner writes declarations that promise nothing.
type questioner struct {
	*writer
	topicRefs map[*topic]v1alpha1.ObjectRef
	poolRefs  map[v1alpha1.RealRef]v1alpha1.ObjectRef
}

func (w *questioner) topic(t *topic) v1alpha1.ObjectRef {
	if t.declaredBy != nil {
		return *t.declaredBy
	}
	if _, written := w.topicRefs[t]; !written {
		d := w.addTopic(t, &v1alpha1.Topic{})
		if !t.bindable() {
			d.comments["spec"] = "Remove the {} when you add a field."
		}
		d.ask("By which field do its producers key a message?", "grouping: {key: [FIELD]}",
			"In which order does it deliver: WithinGroup, Global or None?", "ordering: WithinGroup")
		w.topicRefs[t] = d.object.Ref()
	}
	return w.topicRefs[t]
}

func (w *questioner) pool(c *Consumer, settings []v1alpha1.Setting) v1alpha1.ObjectRef {
	if declared := w.declared.pools(c.Subject); declared != nil {
		return declared[0].Ref()
	}
	if _, written := w.poolRefs[c.Subject]; !written {
		spec := v1alpha1.ExecutionPoolSpec{MemberConcurrency: v1alpha1.Concurrency{Type: v1alpha1.ConcurrencyUnspecified}, Settings: settings}
		// realizedBy needs a handover, and an omitted one would be assumed to hold.
		spec.Handover = v1alpha1.HandoverNone
		d := w.addPool(c, &v1alpha1.ExecutionPool{Spec: spec})
		d.comments["spec.memberConcurrency"] = "How many invocations does one pod run at once? For one: {type: Bounded, limit: 1}"
		d.comments["spec.handover"] = "What keeps a key's old and new pod apart: Broker, Lease or Workload? None promises nothing."
		d.comments["spec.settings"] = settingsComment
		w.poolRefs[c.Subject] = d.object.Ref()
	}
	return w.poolRefs[c.Subject]
}

func (w *questioner) subscription(c *Consumer, topic, pool v1alpha1.ObjectRef, settings []v1alpha1.Setting) {
	d := w.addSubscription(c, &v1alpha1.Subscription{Spec: v1alpha1.SubscriptionSpec{Settings: settings}}, topic, pool)
	d.comments["spec.settings"] = settingsComment
	d.comments["spec.dispatch.poolRef"] = `What keeps two messages of one key apart: one pod for each key, or one in flight for each key?
routing: {keyFrom: Grouping, memberAssignment: ConsistentHash}
lanes: {assignment: ByGroupingKey, concurrency: {type: Bounded, limit: 1}}
What happens to a message that fails: Block, Requeue or Discard?
onFailure: Block`
	d.ask("Does it acknowledge a message only after handling it?", "delivery: AtLeastOnce",
		"What does its code depend on?", "requirements: [{name: per-key, property: Ordered, key: [FIELD]}]")
}

func (w *questioner) router(c *Consumer, pool v1alpha1.ObjectRef, settings []v1alpha1.Setting) {
	d := w.addRouter(c, &v1alpha1.Router{Spec: v1alpha1.RouterSpec{Settings: settings}}, pool)
	d.comments["spec.settings"] = settingsComment
	d.ask("Which field of a request is in the value that is hashed?", "routing: {key: [FIELD], memberAssignment: ConsistentHash}",
		"What does its code depend on?", "requirements: [{name: per-key, property: Serialized, key: [FIELD]}]")
}
