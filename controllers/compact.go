package controllers

import (
	"slices"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// Compact drops what no verdict reads. The server ignores the metadata and spec in a
// status write, so none of it is lost. It also shares the words that statuses repeat.
func Compact(object v1alpha1.Object) {
	meta := object.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta)
	*meta = metav1.ObjectMeta{
		Namespace: shared(meta.Namespace), Name: meta.Name, UID: meta.UID, ResourceVersion: meta.ResourceVersion, Generation: meta.Generation,
	}
	if object.CommonStatus().SpecTooLarge {
		dropKeys(object)
	}
	status := object.CommonStatus()
	status.Conditions = slices.Clone(status.Conditions)
	for i := range status.Conditions {
		c := &status.Conditions[i]
		c.Type, c.Status, c.Reason, c.Message = shared(c.Type), shared(c.Status), shared(c.Reason), shared(c.Message)
	}
	boundary, isBoundary := object.(v1alpha1.Boundary)
	if !isBoundary {
		return
	}
	for i := range boundary.BoundaryStatus().Proofs {
		proof := &boundary.BoundaryStatus().Proofs[i]
		proof.Premises = slices.Clone(proof.Premises)
		for j, p := range proof.Premises {
			proof.Premises[j] = v1alpha1.Premise{Fact: shared(p.Fact), Basis: shared(p.Basis), ObjectRef: v1alpha1.ObjectRef{
				Kind: shared(p.ObjectRef.Kind), Namespace: shared(p.ObjectRef.Namespace), Name: shared(p.ObjectRef.Name),
			}}
		}
	}
}

func shared[S ~string](s S) S { return S(unique.Make(string(s)).Value()) }

// allowedLimit is how many of its allowed namespaces a Topic that is too large keeps. The others read it as not found.
const allowedLimit = 1000

// dropKeys cuts a spec that is too large down to its links to other objects and its requirements' names.
// Only a Topic or Subscription can be that large.
func dropKeys(object v1alpha1.Object) {
	switch object := object.(type) {
	case *v1alpha1.Topic:
		spec := &object.Spec
		spec.Messages, spec.MessageIdentity, spec.Grouping = nil, nil, withoutPaths(spec.Grouping)
		spec.AllowedNamespaces = slices.Clone(spec.AllowedNamespaces[:min(len(spec.AllowedNamespaces), allowedLimit)])
	case *v1alpha1.Subscription:
		spec := &object.Spec
		spec.Messages, spec.Deduplication, spec.Grouping = nil, nil, withoutPaths(spec.Grouping)
		for i := range spec.Requirements {
			spec.Requirements[i].KeyFields = v1alpha1.KeyFields{}
		}
	}
}

func withoutPaths(key *v1alpha1.Key) *v1alpha1.Key {
	if key == nil {
		return nil
	}
	return &v1alpha1.Key{}
}
