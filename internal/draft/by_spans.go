package draft

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/observe"
	"conseqa.dev/conseqa-operator/internal/text"
)

// tracedKind is the subject of a consumer that only spans show.
var tracedKind = schema.GroupKind{Kind: "service"}

func (f *Findings) findBySpans() {
	if f.input.Surveyed == nil {
		return
	}
	byName := map[string][]*workload{}
	for _, w := range f.workloads.all {
		for _, name := range slices.Compact([]string{w.ref.Name, cmp.Or(w.service(), w.ref.Name)}) {
			byName[name] = append(byName[name], w)
		}
	}
	for _, seen := range f.input.Surveyed {
		namespace := cmp.Or(seen.Ref.Namespace, f.input.Namespace)
		if safeName(seen.Service) == "" || validation.IsDNS1123Label(namespace) != nil {
			f.warn("a consumer in the spans is passed over: it has no usable service.name or k8s.namespace.name")
			continue
		}
		f.addFor(senders(&seen, byName), Consumer{
			Subject: v1alpha1.RealRef{GroupKind: tracedKind, Namespace: namespace, Name: seen.Service},
			Topic:   seen.Destination, Group: seen.Group, service: seen.Service, spanGroup: safeName(seen.Group),
			Clues: []string{"spans of the service " + text.Word(seen.Service) + " receive messages"},
		})
	}
}

// senders are the workloads that have the service's name or, failing that, that its pods are named after.
func senders(seen *observe.Boundary, byName map[string][]*workload) []*workload {
	names := []string{seen.Service}
	// A pod's name has at most two parts more than its workload's.
	for pod := first(seen.Members); strings.Contains(pod, "-") && len(names) <= 2; {
		pod = pod[:strings.LastIndex(pod, "-")]
		names = append(names, pod)
	}
	for _, name := range names {
		found := slices.DeleteFunc(slices.Clone(byName[name]), func(w *workload) bool {
			return seen.Ref.Namespace != "" && w.ref.Namespace != seen.Ref.Namespace
		})
		if len(found) > 0 {
			ambiguous := slices.ContainsFunc(found, func(w *workload) bool { return w.ref.Namespace != found[0].ref.Namespace })
			if ambiguous {
				return nil
			}
			return found
		}
	}
	return nil
}

// service is the service.name of its spans, where its manifest says.
func (w *workload) service() string {
	if name := w.value("otel.service.name"); name != "" {
		return first(namesIn(name))
	}
	for attribute := range strings.SplitSeq(w.value("otel.resource.attributes"), ",") {
		if name, isService := strings.CutPrefix(strings.TrimSpace(attribute), "service.name="); isService {
			return first(namesIn(name))
		}
	}
	return first(namesIn(string(w.pod.Annotations["resource.opentelemetry.io/service.name"])))
}

// observedBy is nil unless both the service and the topic are known.
func (c *Consumer) observedBy() *v1alpha1.ObservedBy {
	by := &v1alpha1.ObservedBy{Service: c.service, Destination: c.Topic, Group: c.spanGroup}
	if by.Service == "" && c.workload != nil {
		by.Service = c.workload.service()
	}
	if by.Service == "" || by.Destination == "" {
		return nil
	}
	return by
}
