package convert

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/source/files/validation"
)

const (
	// idAnnotation holds the id that an object has in the model.
	idAnnotation = "topology.conseqa.dev/model-id"
	// objectLimit leaves room for status and managed fields under etcd's 1.5 MiB.
	objectLimit = 1 << 20
)

// write returns the objects, those that others refer to first.
func (m *model) write(namespace string) []byte {
	var out bytes.Buffer
	add := func(at value, name string, object v1alpha1.Object) {
		object.GetObjectKind().SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(string(object.Ref().Kind)))
		object.SetName(name)
		object.SetNamespace(namespace)
		object.SetAnnotations(map[string]string{idAnnotation: at.name})
		if err := m.writeObject(&out, at, object); err != nil {
			m.refuse(at, "%s cannot be written: %v", at, err)
		}
	}
	for i, name := range distinctNames(m.topics.all, func(t *topic) naming { return namingOf(t.at) }) {
		t := m.topics.all[i]
		t.name = name
		add(t.at, name, &v1alpha1.Topic{Spec: t.spec})
	}
	for i, name := range distinctNames(m.pools.all, func(p *pool) naming { return namingOf(p.at) }) {
		p := m.pools.all[i]
		p.name = name
		add(p.at, name, &v1alpha1.ExecutionPool{Spec: p.spec})
	}
	inputs := m.subscriptionInputs()
	for i, name := range distinctNames(inputs, (*input).naming) {
		add(inputs[i].at, name, &v1alpha1.Subscription{Spec: inputs[i].subscriptionSpec()})
	}
	for i, name := range distinctNames(m.routers.all, func(r *router) naming { return namingOf(r.at) }) {
		add(m.routers.all[i].at, name, &v1alpha1.Router{Spec: m.routers.all[i].spec()})
	}
	if out.Len() == 0 && m.problems == nil && m.dropped == nil {
		m.refuse(value{}, "there is nothing to convert: topics, runtime.execution_pools and runtime.routers are all missing")
	}
	return out.Bytes()
}

// writeObject refuses what the API server would.
func (m *model) writeObject(out *bytes.Buffer, at value, object v1alpha1.Object) error {
	kind := object.Ref().Kind
	sent, err := json.Marshal(object)
	if err != nil {
		return err
	}
	switch size := len(sent); {
	case size > objectLimit:
		return fmt.Errorf("its %s has %d KiB, over the limit of %d", kind, size>>10, objectLimit>>10)
	case size > metavalidation.TotalAnnotationSizeLimitB/2:
		m.note(at, "the %s for %s has %d KiB: use kubectl apply --server-side, which keeps no copy in an annotation", kind, at, size>>10)
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return err
	}
	document := toNode(content)
	_, faults := validation.Decode(kind, content, "default")
	for _, fault := range faults {
		m.refuse(at, "%s does not fit a %s: %s", at, kind, fault.Message)
	}
	if out.Len() > 0 {
		out.WriteString("---\n")
	}
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	return cmp.Or(encoder.Encode(document), encoder.Close())
}
