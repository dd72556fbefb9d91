package integration

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/test/corpus"
	"conseqa.dev/conseqa-operator/test/expect"
)

const (
	// patience ends a wait for what will never happen. It says nothing about speed.
	patience = time.Minute
	// settlePeriod is that of the shared operator.
	settlePeriod = 2 * time.Second
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits until check returns nil, and otherwise fails with its last error.
func eventually(t *testing.T, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func awaitTrue(t *testing.T, what string, holds func() bool) {
	t.Helper()
	eventually(t, func() error {
		if !holds() {
			return fmt.Errorf("still waiting for %s", what)
		}
		return nil
	})
}

func refresh(t *testing.T, object v1alpha1.Object) {
	t.Helper()
	must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(object), object))
}

// awaitStatus waits for a status of the current generation that passes check,
// leaves it in the object, and requires it to be well formed.
func awaitStatus(t *testing.T, object v1alpha1.Object, check func() error) {
	t.Helper()
	eventually(t, func() error {
		refresh(t, object)
		if observed := object.CommonStatus().ObservedGeneration; observed != object.GetGeneration() {
			return fmt.Errorf("%s: generation %d, observed %d", object.Ref(), object.GetGeneration(), observed)
		}
		return check()
	})
	must(t, expect.WellFormed(object))
}

// await is awaitStatus for expectations as expect.Match reads them.
func await(t *testing.T, object v1alpha1.Object, expectations string) {
	t.Helper()
	awaitStatus(t, object, func() error { return expect.Match(object, expectations) })
}

func awaitDependents(t *testing.T, object v1alpha1.Object, status *v1alpha1.DependencyStatus, all, notReady int32) {
	t.Helper()
	awaitStatus(t, object, func() error {
		if status.Dependents != all || status.DependentsNotReady != notReady {
			return fmt.Errorf("%s: %d dependents and %d not Ready, want %d and %d",
				object.Ref(), status.Dependents, status.DependentsNotReady, all, notReady)
		}
		return nil
	})
}

// sameStatus compares two versions of an object, but for metadata and timestamps.
func sameStatus(want, got v1alpha1.Object, options ...cmp.Option) error {
	options = append(options, cmpopts.IgnoreTypes(metav1.TypeMeta{}, metav1.ObjectMeta{}, metav1.Time{}), cmpopts.EquateEmpty())
	if diff := cmp.Diff(want, got, options...); diff != "" {
		return fmt.Errorf("%s (-want +got):\n%s", got.Ref(), diff)
	}
	return nil
}

func namespacePrefix(t *testing.T) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(t.Name(), "Test"), "/")
	return fmt.Sprintf("%.40s-", strings.ToLower(name))
}

func createNamespace(t *testing.T, prefix string) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: prefix}}
	must(t, cluster.Client.Create(t.Context(), namespace))
	return namespace.Name
}

// newNamespace makes a namespace, and empties it when the test ends.
func newNamespace(t *testing.T) string {
	t.Helper()
	namespace := createNamespace(t, namespacePrefix(t))
	t.Cleanup(func() {
		for _, kind := range v1alpha1.Kinds {
			must(t, cluster.Client.DeleteAllOf(context.Background(), kind.New(), client.InNamespace(namespace)))
		}
	})
	return namespace
}

func load(t *testing.T, path string) []v1alpha1.Object {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	objects, err := corpus.Parse(string(text))
	must(t, err)
	return objects
}

// create stores the objects as new ones, even if they have been stored before.
func create(t *testing.T, objects ...v1alpha1.Object) {
	t.Helper()
	for _, object := range objects {
		object.SetResourceVersion("")
		must(t, cluster.Client.Create(t.Context(), object))
	}
}

func remove(t *testing.T, object client.Object) {
	t.Helper()
	must(t, cluster.Client.Delete(t.Context(), object))
}

func mergePatch(t *testing.T, text string) client.Patch {
	t.Helper()
	patch, err := yaml.YAMLToJSON([]byte(text))
	must(t, err)
	return client.RawPatch(types.MergePatchType, patch)
}

// edit merges YAML into the object's spec.
func edit(t *testing.T, object client.Object, spec string) {
	t.Helper()
	must(t, cluster.Client.Patch(t.Context(), object, mergePatch(t, "spec: "+spec)))
}

func kubectl(t *testing.T, args ...string) string {
	t.Helper()
	output, err := cluster.Kubectl(args...).CombinedOutput()
	if err != nil {
		t.Fatalf("kubectl %s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}
