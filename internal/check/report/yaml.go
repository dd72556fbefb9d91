package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/runtime"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/check"
)

func writeYAML(out io.Writer, result *check.Result) error {
	fmt.Fprint(out, "apiVersion: v1\nkind: List\n")
	if err := errors.Join(
		writeYAMLList(out, "impact", result.Changes),
		writeYAMLList(out, "weakenings", result.Weakenings),
		writeYAMLList(out, "waived", result.Waived),
		writeYAMLList(out, "notChecked", result.Unknown),
	); err != nil {
		return err
	}
	if len(result.Input.Objects)+len(result.Failures)+len(result.Waived) == 0 {
		_, err := fmt.Fprintln(out, "items: []")
		return err
	}
	fmt.Fprintln(out, "items:")
	return writeItems(out, result, func(text []byte, item v1alpha1.Object, _ bool) ([]byte, error) { return appendYAMLItem(text, item) })
}

// writeYAMLList leaves out an empty list.
func writeYAMLList[T any](out io.Writer, key string, items []T) error {
	if len(items) == 0 {
		return nil
	}
	fmt.Fprintln(out, key+":")
	return writeInOrder(out, items, appendYAMLItem)
}

func appendYAMLItem[T any](text []byte, item T) ([]byte, error) {
	// This goes straight from values to YAML, where sigs.k8s.io/yaml would write JSON and parse it again.
	wrapped, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&struct{ Items []T }{[]T{item}})
	if err != nil {
		return nil, err
	}
	encoded, err := yaml.Marshal(wrapped["Items"])
	if err != nil || !bytes.ContainsFunc(encoded, isHidden) {
		return append(text, encoded...), err
	}
	// The emitter cannot be told to escape these, and JSON is YAML too.
	encoded, err = json.Marshal(item)
	return fmt.Appendf(text, "- %s\n", escapeHidden(encoded, yamlEscape)), err
}
