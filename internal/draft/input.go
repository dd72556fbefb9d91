// Package draft finds the topics and consumers that real objects and spans reveal, and writes
// declarations for them. Find is pure, and knows nothing of writing.
package draft

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	kubejson "sigs.k8s.io/json"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/observe"
	"conseqa.dev/conseqa-operator/internal/source/files"
	"conseqa.dev/conseqa-operator/internal/text"
)

// Input is all that Find looks at.
type Input struct {
	Declarations []v1alpha1.Object
	// Real holds each real object as JSON.
	Real map[v1alpha1.RealRef][]byte
	// Surveyed are the consumers that a survey of spans saw.
	Surveyed []observe.Boundary
	// Namespace is for spans that name none, and match no workload.
	Namespace string
	// Warnings say what could not be read.
	Warnings []string
}

// FromFiles takes the first of an object that is given twice, and warns of the rest.
func FromFiles(given *files.Input) (*Input, error) {
	input := &Input{Declarations: given.Objects, Real: map[v1alpha1.RealRef][]byte{}}
	for _, problem := range given.Unparsed {
		input.Warnings = append(input.Warnings, "passed over "+problem.String())
	}
	for _, manifest := range given.Manifests {
		ref := manifest.Ref()
		warn := func(what string) {
			input.Warnings = append(input.Warnings, fmt.Sprintf("%s: %s %s", manifest.Position, text.Plain(ref.String()), what))
		}
		switch {
		case !slices.Contains(kindsRead, ref.GroupKind):
			if meant := misspelt(ref.GroupKind); meant != "" {
				warn("is passed over: did you mean the kind " + meant + "?")
			}
		case !isObjectName(ref.Name) || validation.IsDNS1123Label(ref.Namespace) != nil:
			warn("is passed over: Kubernetes would refuse its name or namespace")
		case input.Real[ref] != nil:
			warn("is given twice, and only the first is read")
		default:
			encoded, err := manifest.JSON()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", manifest.Position, err)
			}
			input.Real[ref] = encoded
		}
	}
	return input, nil
}

// Names reports whether a manifest itself names the namespace, as against getting it by default.
func (i *Input) Names(namespace string) bool {
	for ref, encoded := range i.Real {
		var manifest struct {
			Metadata metadata `json:"metadata"`
		}
		if ref.Namespace == namespace && json.Unmarshal(encoded, &manifest) == nil && manifest.Metadata.Namespace != "" {
			return true
		}
	}
	return false
}

type metadata struct {
	Namespace       string            `json:"namespace"`
	Labels          map[string]scalar `json:"labels"`
	Annotations     map[string]scalar `json:"annotations"`
	OwnerReferences []reference       `json:"ownerReferences"`
}

type reference struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
}

// scalar is a string that its author may have left unquoted, as in lagThreshold: 5.
type scalar string

func (s *scalar) UnmarshalJSON(encoded []byte) error {
	if json.Unmarshal(encoded, (*string)(s)) != nil {
		*s = scalar(encoded)
	}
	return nil
}

func refsByKind(objects map[v1alpha1.RealRef][]byte) map[schema.GroupKind][]v1alpha1.RealRef {
	byKind := map[schema.GroupKind][]v1alpha1.RealRef{}
	for _, ref := range slices.SortedFunc(maps.Keys(objects), compareRefs) {
		byKind[ref.GroupKind] = append(byKind[ref.GroupKind], ref)
	}
	return byKind
}

func compareRefs(a, b v1alpha1.RealRef) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group))
}

// each visits the objects of the kinds in order. A field of the wrong type is left empty, with a warning.
func each[M any](f *Findings, visit func(v1alpha1.RealRef, *M), kinds ...schema.GroupKind) {
	for _, kind := range kinds {
		for _, ref := range f.refs[kind] {
			var manifest M
			if err := kubejson.UnmarshalCaseSensitivePreserveInts(f.input.Real[ref], &manifest); err != nil {
				f.warn("%s is read only in part: %s", ref, text.Plain(err.Error()))
			}
			visit(ref, &manifest)
		}
	}
}
