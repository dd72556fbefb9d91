package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/check"
	"conseqa.dev/conseqa-operator/internal/verify/impact"
)

// A List is written item by item, so that only a few statuses are in memory at a time.

// writeItems writes the given objects, then any others that they break, with their statuses. encode is told which is the first.
func writeItems(out io.Writer, result *check.Result, encode func(text []byte, item v1alpha1.Object, first bool) ([]byte, error)) error {
	refs := make([]v1alpha1.ObjectRef, 0, len(result.Input.Objects))
	for _, object := range result.Input.Objects {
		refs = append(refs, object.Ref())
	}
	others := sets.New[v1alpha1.ObjectRef]()
	for _, failure := range slices.Concat(result.Failures, result.Waived) {
		if _, given := result.Input.Sources[failure.Object]; !given && !others.Has(failure.Object) {
			refs = append(refs, failure.Object)
			others.Insert(failure.Object)
		}
	}
	return writeInOrder(out, refs, func(text []byte, ref v1alpha1.ObjectRef) ([]byte, error) {
		object := result.Verifier.Verify(ref)
		object.GetObjectKind().SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(string(ref.Kind)))
		return encode(text, object, ref == refs[0])
	})
}

// listHead is all of the List but its items.
type listHead struct {
	APIVersion string             `json:"apiVersion"`
	Kind       string             `json:"kind"`
	Impact     []impact.Change    `json:"impact,omitempty"`
	Weakenings []impact.Weakening `json:"weakenings,omitempty"`
	Waived     []check.Failure    `json:"waived,omitempty"`
	NotChecked []string           `json:"notChecked,omitempty"`
}

func headOf(result *check.Result) listHead {
	return listHead{"v1", "List", result.Changes, result.Weakenings, result.Waived, result.Unknown}
}

func writeJSON(out io.Writer, result *check.Result) error {
	head, err := json.Marshal(headOf(result))
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s,\"items\":[\n", escapeHidden(bytes.TrimSuffix(head, []byte("}")), jsonEscape))
	err = writeItems(out, result, func(text []byte, item v1alpha1.Object, first bool) ([]byte, error) {
		buffer := bytes.NewBuffer(text)
		if !first {
			buffer.WriteByte(',')
		}
		err := newJSONEncoder(buffer).Encode(item)
		return buffer.Bytes(), err
	})
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(out, "]}")
	return err
}
