package draft

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// destination is where Knative delivers.
type destination struct {
	Ref reference `json:"ref"`
	URI string    `json:"uri"`
}

type knativeManifest struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		Broker        string       `json:"broker"`
		Channel       reference    `json:"channel"`
		Topics        []string     `json:"topics"`
		ConsumerGroup string       `json:"consumerGroup"`
		Subscriber    *destination `json:"subscriber"`
		Sink          *destination `json:"sink"`
	} `json:"spec"`
}

func (f *Findings) findByKnative() {
	each(f, func(ref v1alpha1.RealRef, m *knativeManifest) {
		to := cmp.Or(m.Spec.Subscriber, m.Spec.Sink)
		madeByTrigger := slices.ContainsFunc(m.Metadata.OwnerReferences, func(owner reference) bool { return owner.Kind == triggerKind.Kind })
		// What only passes events on to a Broker or a Channel runs no handler.
		if to == nil || madeByTrigger || to.Ref.Kind != "" && to.Ref.Kind != serviceKind.Kind {
			return
		}
		sighting := Consumer{Subject: ref, Group: m.Spec.ConsumerGroup, objects: []v1alpha1.RealRef{ref}}
		sighting.Clues = []string{ref.String() + " delivers events"}
		topics := m.Spec.Topics
		if ref.GroupKind == triggerKind {
			topics = []string{cmp.Or(m.Spec.Broker, "default")}
			sighting.objects = append(sighting.objects, beside(ref, brokerKind, topics[0]))
		} else if len(topics) == 0 {
			topics = []string{m.Spec.Channel.Name}
		}
		for _, sighting.Topic = range topics {
			f.addFor(f.workloads.at(ref.Namespace, to.host()), sighting)
		}
	}, triggerKind, channelSubscriberKind, kafkaSourceKind)
}

func (d *destination) host() string {
	if d.Ref.Namespace != "" {
		return d.Ref.Name + "." + d.Ref.Namespace
	}
	if address, err := url.Parse(d.URI); err == nil && d.Ref.Name == "" {
		return address.Hostname()
	}
	return d.Ref.Name
}

type daprManifest struct {
	Scopes []string `json:"scopes"`
	Spec   struct {
		PubSubName string `json:"pubsubname"`
		Topic      string `json:"topic"`
	} `json:"spec"`
}

func (f *Findings) findByDapr() {
	f.readPubSubs()
	// The empty name lists all the applications of a namespace.
	apps := map[inNamespace][]*workload{}
	for _, w := range f.workloads.all {
		if id := string(w.pod.Annotations["dapr.io/app-id"]); id != "" {
			for _, key := range []inNamespace{{w.ref.Namespace, id}, {w.ref.Namespace, ""}} {
				apps[key] = append(apps[key], w)
			}
		}
	}
	each(f, func(ref v1alpha1.RealRef, m *daprManifest) {
		var scoped []*workload
		for _, id := range m.Scopes {
			scoped = append(scoped, apps[inNamespace{ref.Namespace, id}]...)
		}
		// With no scopes, any application may be the one that has the route.
		if all := apps[inNamespace{ref.Namespace, ""}]; len(m.Scopes) == 0 && len(all) == 1 {
			scoped = all
		}
		f.addFor(scoped, Consumer{
			Subject: ref, Topic: m.Spec.Topic, Clues: []string{"Dapr's " + ref.String() + " delivers messages"},
			objects: []v1alpha1.RealRef{ref, beside(ref, daprComponentKind, m.Spec.PubSubName)},
		})
	}, daprSubscriptionKind)
}

type daprComponentManifest struct {
	Scopes []string `json:"scopes"`
	Spec   struct {
		Type string `json:"type"`
	} `json:"spec"`
}

// pubSub is a Dapr Component for messages, and the applications that may use it: all, if none is named.
type pubSub struct {
	ref    v1alpha1.RealRef
	scopes []string
}

func (f *Findings) readPubSubs() {
	f.pubSubs = map[string][]pubSub{}
	each(f, func(ref v1alpha1.RealRef, m *daprComponentManifest) {
		if strings.HasPrefix(m.Spec.Type, "pubsub.") {
			f.pubSubs[ref.Namespace] = append(f.pubSubs[ref.Namespace], pubSub{ref, m.Scopes})
		}
	}, daprComponentKind)
}

// pubSubComponents lists those through which Dapr could call a workload, which may be nil.
func (f *Findings) pubSubComponents(w *workload) (refs []v1alpha1.RealRef) {
	if w == nil || w.pod.Annotations["dapr.io/app-port"] == "" {
		return nil
	}
	for _, component := range f.pubSubs[w.ref.Namespace] {
		if component.scopes == nil || slices.Contains(component.scopes, string(w.pod.Annotations["dapr.io/app-id"])) {
			refs = append(refs, component.ref)
		}
	}
	return refs
}

type brokerSubscriptionManifest struct {
	Spec struct {
		StreamName  string    `json:"streamName"`
		DurableName string    `json:"durableName"`
		TopicRef    reference `json:"topicRef"`
		ResourceID  string    `json:"resourceID"`
	} `json:"spec"`
}

func (f *Findings) findByBrokers() {
	each(f, func(ref v1alpha1.RealRef, m *brokerSubscriptionManifest) {
		sighting := Consumer{
			Kind: v1alpha1.KindSubscription, Subject: ref, Clues: []string{"the broker has " + ref.String()}, objects: []v1alpha1.RealRef{ref},
			Topic: safeName(cmp.Or(m.Spec.StreamName, m.Spec.TopicRef.Name)), Group: safeName(cmp.Or(m.Spec.DurableName, m.Spec.ResourceID, ref.Name)),
		}
		if !f.join(f.byGroup[inNamespace{ref.Namespace, sighting.Group}], &sighting) {
			f.add(sighting)
		}
	}, jetStreamConsumerKind, pubSubSubscriptionKind)
}
