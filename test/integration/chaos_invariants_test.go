package integration

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/controllers"
	"conseqa.dev/conseqa-operator/test/expect"
)

func (c *chaos) byRef(list *unstructured.UnstructuredList) map[v1alpha1.ObjectRef]v1alpha1.Object {
	objects := map[v1alpha1.ObjectRef]v1alpha1.Object{}
	for i := range list.Items {
		object, err := typed(&list.Items[i])
		must(c.T, err)
		objects[object.Ref()] = object
	}
	return objects
}

func (c *chaos) stored() *unstructured.UnstructuredList {
	all := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "v1", "kind": "List"}}
	for _, kind := range v1alpha1.Kinds {
		list := untypedList(kind)
		c.until(func() error { return c.cluster.Client.List(c.Context(), list) })
		all.Items = append(all.Items, list.Items...)
	}
	return all
}

// check runs the command on the objects less their statuses, with the cluster's real objects.
func (c *chaos) check(objects *unstructured.UnstructuredList) map[v1alpha1.ObjectRef]v1alpha1.Object {
	for _, item := range objects.Items {
		delete(item.Object, "status")
		item.SetManagedFields(nil)
	}
	input, err := json.Marshal(objects)
	must(c.T, err)
	cmd := productCommand("check", "--cluster", "--kubeconfig", c.cluster.Kubeconfig, "-o", "json", "-")
	cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0")
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	// 1 says that some object is not Ready.
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && (exit.ExitCode() != 1 || len(output) == 0) {
		c.Fatalf("check: %v\n%s", err, exit.Stderr)
	}
	checked := &unstructured.UnstructuredList{}
	must(c.T, checked.UnmarshalJSON(output))
	return c.byRef(checked)
}

// converge waits until each status, but for those in the given namespaces, is what check says.
func (c *chaos) converge(except ...string) {
	c.Helper()
	want := c.check(c.stored())
	var compared []v1alpha1.Object
	c.until(func() error {
		compared = nil
		for ref, got := range c.byRef(c.stored()) {
			if slices.Contains(except, ref.Namespace) {
				continue
			}
			if want[ref] == nil {
				c.Fatalf("check says nothing of %s", ref)
			}
			if err := sameStatus(want[ref], got, withoutTimer); err != nil {
				return err
			}
			compared = append(compared, got)
		}
		return nil
	})
	c.tally.add("statuses equal to check's", len(compared))
	for _, object := range compared {
		c.tally.add("of them, Ready with reason "+object.CommonStatus().Condition(v1alpha1.ConditionReady).Reason, 1)
	}
}

// watchInvariants judges every version that a watch brings, until the test ends.
func (c *chaos) watchInvariants() {
	for _, kind := range v1alpha1.Kinds {
		history := requirementHistory{}
		c.background(func(ctx context.Context) {
			// A new watch begins with the objects as they are, so it cannot have expired.
			events, err := c.cluster.Client.Watch(ctx, untypedList(kind))
			if err == nil {
				for event := range events.ResultChan() {
					if version, isObject := event.Object.(*unstructured.Unstructured); isObject && version.GetKind() == string(kind) {
						c.tally.add("versions watched", 1)
						if err := errors.Join(specUntouched(version), history.judge(version)); err != nil {
							c.Errorf("%s %s/%s at version %s: %v", kind, version.GetNamespace(), version.GetName(), version.GetResourceVersion(), err)
						}
					}
				}
			}
			time.Sleep(50 * time.Millisecond)
		})
	}
}

func specUntouched(version *unstructured.Unstructured) error {
	if version.GetAnnotations()[specSum] != sumOfSpec(version) || version.GetFinalizers() != nil {
		return fmt.Errorf("it is not as it was written: %v", version.Object)
	}
	for _, entry := range version.GetManagedFields() {
		if entry.Manager == controllers.Name && entry.Subresource != "status" {
			return fmt.Errorf("the operator manages %s", entry.FieldsV1)
		}
	}
	return nil
}

type generation struct {
	uid    types.UID
	number int64
}

// requirementHistory holds the requirements of each generation that was seen.
type requirementHistory map[generation][]v1alpha1.Requirement

func (h requirementHistory) judge(version *unstructured.Unstructured) error {
	object, err := typed(version)
	if err != nil {
		return err
	}
	boundary, isBoundary := object.(v1alpha1.Boundary)
	if isBoundary {
		h[generation{object.GetUID(), object.GetGeneration()}] = boundary.Required()
	}
	claimed := object.CommonStatus().ObservedGeneration
	if claimed > object.GetGeneration() {
		return fmt.Errorf("generation %d has the status of %d", object.GetGeneration(), claimed)
	} else if claimed < 1 {
		return nil
	}
	if required, seen := h[generation{object.GetUID(), claimed}]; seen {
		proofs := boundary.BoundaryStatus().Proofs
		if !slices.EqualFunc(required, proofs, func(r v1alpha1.Requirement, p v1alpha1.Proof) bool {
			return r.Name == p.Name && r.Property == p.Property
		}) {
			return fmt.Errorf("generation %d requires %v, and its status proves %v", claimed, required, proofs)
		}
	}
	return expect.WellFormed(object)
}
