package cluster

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/internal/verify"
	"conseqa.dev/conseqa-operator/internal/verify/impact"
)

// Verifier returns a verifier of the view, with the real objects that it is judged by, both as it
// is and after each edit. One real object can name others, so they are read in rounds.
func (v *View) Verifier(ctx context.Context, edits ...impact.Edit) (*verify.Verifier, error) {
	verifier := verify.Against(evidence.NewSet(evidence.Pending), slices.Collect(v.Objects.All())...)
	verifier.Advance(time.Now())
	v.needs = evidence.ObjectRefs(slices.Values(slices.AppendSeq(slices.Clone(v.given), v.Objects.All())))
	tried := sets.New[v1alpha1.RealRef]()
	for {
		unlisted, hidden := sets.New[evidence.Scope](), sets.New[v1alpha1.RealRef]()
		note := func(reader *verify.Verifier) {
			unlisted.Insert(reader.Unlisted()...)
			hidden.Insert(reader.Forbidden()...)
		}
		note(verifier)
		for _, edit := range edits {
			note(impact.Try(verifier, edit).After)
		}
		hidden = hidden.Difference(tried)
		if len(unlisted)+len(hidden) == 0 {
			return verifier, nil
		}
		if err := v.listScopes(ctx, verifier, unlisted); err != nil {
			return nil, err
		}
		// Someone who may not list a kind may still get the object that is named.
		for ref := range hidden {
			tried.Insert(ref)
			if object, err := v.GetReal(ctx, ref); err == nil {
				verifier.PutReal(ref, object)
			} else if !apierrors.IsForbidden(err) && !apierrors.IsNotFound(err) {
				return nil, err
			}
		}
	}
}

func (v *View) listScopes(ctx context.Context, verifier *verify.Verifier, scopes sets.Set[evidence.Scope]) error {
	namespaces := map[schema.GroupKind]int{}
	for scope := range scopes {
		namespaces[scope.GroupKind]++
	}
	listed := sets.New[schema.GroupKind]()
	for kind, count := range namespaces {
		if count <= manyNamespaces {
			continue
		}
		everywhere := evidence.Scope{GroupKind: kind}
		if objects, err := v.ListReal(ctx, everywhere); err == nil {
			verifier.ReplaceReal(everywhere, evidence.Complete, objects)
			listed.Insert(kind)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requests)
	for scope := range scopes {
		if !listed.Has(scope.GroupKind) {
			group.Go(func() error { return v.listScope(ctx, verifier, scope) })
		}
	}
	return group.Wait()
}

func (v *View) listScope(ctx context.Context, verifier *verify.Verifier, scope evidence.Scope) error {
	objects, err := v.ListReal(ctx, scope)
	access := AccessAfter(err)
	if access == evidence.Unavailable {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	verifier.ReplaceReal(scope, access, objects)
	return nil
}

// ListReal reads the objects of a scope.
func (v *View) ListReal(ctx context.Context, scope evidence.Scope) (objects []*evidence.Object, err error) {
	err = v.real.List(ctx, scope, "", func(ref v1alpha1.RealRef, content *unstructured.Unstructured) {
		objects = append(objects, v.digest(ctx, ref, content))
	})
	return objects, err
}

// GetReal reads one object.
func (v *View) GetReal(ctx context.Context, ref v1alpha1.RealRef) (*evidence.Object, error) {
	resource, err := v.real.Resource(evidence.ScopeOf(ref))
	if err != nil {
		return nil, err
	}
	content, err := resource.Get(ctx, ref.Name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return v.digest(ctx, ref, content), nil
}

func (v *View) digest(ctx context.Context, ref v1alpha1.RealRef, content *unstructured.Unstructured) *evidence.Object {
	origin := originOf(content)
	v.mu.Lock()
	v.origins[ref] = origin
	v.remember(ref, content)
	v.mu.Unlock()
	return Keep(ctx, ref, content, v.Needs(ref))
}

// Needs is how much of a real object Verifier keeps.
func (v *View) Needs(ref v1alpha1.RealRef) evidence.Need {
	return max(v.needs[ref], evidence.NeedDigest)
}
