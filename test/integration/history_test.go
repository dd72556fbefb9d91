package integration

import (
	"context"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// history holds, for each kind, the resourceVersion from which to read it.
type history map[v1alpha1.Kind]string

func untypedList(kind v1alpha1.Kind) *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(string(kind) + "List"))
	return list
}

func typed(content *unstructured.Unstructured) (v1alpha1.Object, error) {
	object := v1alpha1.Kind(content.GetKind()).New()
	return object, runtime.DefaultUnstructuredConverter.FromUnstructured(content.Object, object)
}

func startHistory(t *testing.T) history {
	t.Helper()
	start := history{}
	for _, kind := range v1alpha1.Kinds {
		list := untypedList(kind)
		must(t, cluster.Client.List(t.Context(), list, client.Limit(1)))
		start[kind] = list.GetResourceVersion()
	}
	return start
}

// versions returns every version so far of the test's objects of last's kind. It
// annotates last, and knows by that write where the watch has caught up.
func (h history) versions(t *testing.T, last v1alpha1.Object) (versions []*unstructured.Unstructured) {
	t.Helper()
	must(t, cluster.Client.Patch(t.Context(), last, mergePatch(t, "metadata: {annotations: {history: end}}")))
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	kind := last.Ref().Kind
	watch, err := cluster.Client.Watch(ctx, untypedList(kind), &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: h[kind]}})
	must(t, err)
	defer watch.Stop()
	for {
		event := <-watch.ResultChan()
		version, ok := event.Object.(*unstructured.Unstructured)
		if !ok {
			t.Fatalf("the watch of %s ended early: %v", kind, event.Object)
		}
		if strings.HasPrefix(version.GetNamespace(), namespacePrefix(t)) {
			versions = append(versions, version)
		}
		if version.GetResourceVersion() == last.GetResourceVersion() {
			return versions
		}
	}
}

// requireNeverTrue looks at every version of an object since the history began.
func requireNeverTrue(t *testing.T, past history, object v1alpha1.Object, conditionType string) {
	t.Helper()
	for _, version := range past.versions(t, object) {
		seen, err := typed(version)
		must(t, err)
		if seen.Ref() == object.Ref() && meta.IsStatusConditionTrue(seen.CommonStatus().Conditions, conditionType) {
			t.Errorf("%s had %s=True at resourceVersion %s", seen.Ref(), conditionType, seen.GetResourceVersion())
		}
	}
}
