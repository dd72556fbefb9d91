package admission

import (
	"bytes"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/internal/source/cluster"
	"conseqa.dev/conseqa-operator/internal/verify"
	"conseqa.dev/conseqa-operator/internal/verify/impact"
)

// edit is a request, as changes to a verifier.
type edit struct {
	// catchUp puts in the version that the request replaces, which the cache may not have seen yet.
	catchUp impact.Edit
	apply   impact.Edit
	// consentOnly is the part of the edit that changes which namespaces may name the object. It is nil if there is none.
	consentOnly impact.Edit
	deniable    bool
}

// editOf returns nil for a request that can change no verdict.
func editOf(ctx context.Context, request admission.Request, v *verify.Verifier) (*edit, error) {
	kind := schema.GroupKind{Group: request.Kind.Group, Kind: request.Kind.Kind}
	if request.SubResource != "" || kind == v1alpha1.SecretKind || kind == v1alpha1.ObservationKind {
		return nil, nil
	}
	name, err := nameIn(request)
	if err != nil {
		return nil, err
	}
	if own := v1alpha1.Kind(kind.Kind); kind.Group == v1alpha1.GroupVersion.Group && slices.Contains(v1alpha1.Kinds, own) {
		return ownEdit(request, v1alpha1.ObjectRef{Kind: own, Namespace: request.Namespace, Name: name})
	}
	ref := v1alpha1.RealRef{GroupKind: kind, Namespace: request.Namespace, Name: name}
	if !mayBeRead(v, ref) {
		return nil, nil
	}
	return realEdit(ctx, request, ref, v.Needs(ref))
}

// nameIn looks in the object when a whole collection is deleted, since those requests have no name.
func nameIn(request admission.Request) (string, error) {
	if request.Name != "" || request.OldObject.Raw == nil {
		return request.Name, nil
	}
	var old metav1.PartialObjectMetadata
	err := json.Unmarshal(request.OldObject.Raw, &old)
	return old.Name, err
}

func ownEdit(request admission.Request, ref v1alpha1.ObjectRef) (*edit, error) {
	old, oldSpec, err := decodeOwn(ref.Kind, request.OldObject)
	if err != nil {
		return nil, err
	}
	next, nextSpec, err := decodeOwn(ref.Kind, request.Object)
	if err != nil || bytes.Equal(oldSpec, nextSpec) {
		return nil, err
	}
	// A create is never denied: a rename begins with a second object for one spec.boundary, and a first install may come in any order.
	e := &edit{catchUp: catchUpOwn(ref, old), apply: setOwn(ref, next), deniable: old != nil && next != nil}
	was, wasTopic := old.(*v1alpha1.Topic)
	is, isTopic := next.(*v1alpha1.Topic)
	if wasTopic && isTopic && !slices.Equal(was.Spec.AllowedNamespaces, is.Spec.AllowedNamespaces) {
		withdrawn := *was
		withdrawn.Spec.AllowedNamespaces = is.Spec.AllowedNamespaces
		e.consentOnly = impact.Put(&withdrawn)
	}
	return e, nil
}

// decodeOwn returns nil for the side that a create or a delete lacks.
func decodeOwn(kind v1alpha1.Kind, encoded runtime.RawExtension) (object v1alpha1.Object, spec []byte, err error) {
	if encoded.Raw == nil {
		return nil, nil, nil
	}
	object = kind.New()
	if err := json.Unmarshal(encoded.Raw, object); err != nil {
		return nil, nil, err
	}
	return object, v1alpha1.MeasureSpec(object), nil
}

func setOwn(ref v1alpha1.ObjectRef, object v1alpha1.Object) impact.Edit {
	if object == nil {
		return func(v *verify.Verifier) []v1alpha1.ObjectRef { return v.Delete(ref) }
	}
	return impact.Put(object)
}

func catchUpOwn(ref v1alpha1.ObjectRef, old v1alpha1.Object) impact.Edit {
	return func(v *verify.Verifier) []v1alpha1.ObjectRef {
		cached := v.Objects().Get(ref)
		if cached != nil && old != nil && cached.GetResourceVersion() == old.GetResourceVersion() {
			return nil
		}
		return setOwn(ref, old)(v)
	}
}

// mayBeRead answers without decoding the object, so that one which nobody reads costs next to nothing.
func mayBeRead(v *verify.Verifier, ref v1alpha1.RealRef) bool {
	if v.Needs(ref) != evidence.NeedNothing {
		return true
	}
	// An autoscaler, for one, is found by its target, so it matters though nobody names it.
	unnamed, _ := evidence.Keep(ref, nil, evidence.NeedNothing)
	foundBySubject := !unnamed.Lacks(evidence.NeedDigest)
	return foundBySubject && v.Objects().ReadsIn(evidence.ScopeOf(ref))
}

func realEdit(ctx context.Context, request admission.Request, ref v1alpha1.RealRef, need evidence.Need) (*edit, error) {
	oldContent, err := decodeReal(request.OldObject)
	if err != nil {
		return nil, err
	}
	nextContent, err := decodeReal(request.Object)
	if err != nil {
		return nil, err
	}
	var old, next *evidence.Object
	if oldContent != nil {
		old = cluster.Keep(ctx, ref, oldContent, need)
	}
	if nextContent != nil {
		next = cluster.Keep(ctx, ref, nextContent, need).After(old)
	}
	if old.Equal(next) {
		return nil, nil
	}
	e := &edit{catchUp: setReal(ref, old), apply: setReal(ref, next), deniable: next != nil}
	if old != nil && next != nil && !slices.Equal(old.Allowed(), next.Allowed()) {
		consent := nextContent.GetAnnotations()[v1alpha1.AllowedNamespacesAnnotation]
		oldContent.SetAnnotations(labels.Merge(oldContent.GetAnnotations(), labels.Set{v1alpha1.AllowedNamespacesAnnotation: consent}))
		e.consentOnly = setReal(ref, cluster.Keep(ctx, ref, oldContent, need))
	}
	return e, nil
}

// decodeReal returns nil for the side that a create or a delete lacks.
func decodeReal(encoded runtime.RawExtension) (*unstructured.Unstructured, error) {
	if encoded.Raw == nil {
		return nil, nil
	}
	content := &unstructured.Unstructured{}
	return content, json.Unmarshal(encoded.Raw, &content.Object)
}

func setReal(ref v1alpha1.RealRef, object *evidence.Object) impact.Edit {
	return func(v *verify.Verifier) []v1alpha1.ObjectRef { return v.PutReal(ref, object) }
}
