package admission

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/internal/source/cluster"
	"conseqa.dev/conseqa-operator/internal/verify"
	"conseqa.dev/conseqa-operator/internal/verify/impact"
)

// try makes the edit on a copy of the view. The cache keeps only what is read today, so what the edit newly
// names is read from the server, into the view. One real object can name others, so that goes in rounds.
func (j *judge) try(ctx context.Context, view *verify.Verifier, e *edit) (*impact.Trial, error) {
	for {
		e.catchUp(view)
		trial := impact.Try(view, e.apply)
		awaited := awaitedBy(trial)
		if len(awaited) == 0 {
			return trial, nil
		}
		for query := range awaited {
			if err := j.read(ctx, trial, query); err != nil {
				return nil, fmt.Errorf("reading the kind %s: %w", query.GroupKind, err)
			}
		}
	}
}

func awaitedBy(trial *impact.Trial) sets.Set[evidence.Query] {
	awaited := sets.New[evidence.Query]()
	for _, v := range []*verify.Verifier{trial.Before, trial.After} {
		// RestsOn visits every query, since this never says yes.
		note := func(query evidence.Query) bool {
			if v.Real().Awaits(query) {
				awaited.Insert(query)
			}
			return false
		}
		for _, ref := range trial.Affected {
			// Only a boundary has proofs, and asking of a shared Topic would visit all its subscribers.
			if _, isBoundary := v.Objects().Get(ref).(v1alpha1.Boundary); isBoundary {
				v.RestsOn(ref, note)
			}
		}
	}
	return awaited
}

// read answers a query in trial.Before: with the whole scope if its kind is not followed, and else with the one object.
func (j *judge) read(ctx context.Context, trial *impact.Trial, query evidence.Query) error {
	view := trial.Before
	if !view.Real().Awaits(query) { // an earlier read answered it too
		return ctx.Err()
	}
	followed := view.Real().Access(query.Scope) != evidence.Pending
	var name string
	if followed {
		name = query.Name
	}
	var objects []*evidence.Object
	keep := func(ref v1alpha1.RealRef, content *unstructured.Unstructured) {
		objects = append(objects, cluster.Keep(ctx, ref, content, max(view.Needs(ref), trial.After.Needs(ref))))
	}
	err := j.real.List(ctx, query.Scope, name, keep)
	if meta.IsNoMatchError(err) { // its CRD may be new
		j.real.Rediscover()
		err = j.real.List(ctx, query.Scope, name, keep)
	}
	access := cluster.AccessAfter(err)
	if access == evidence.Unavailable || followed && err != nil {
		return err
	}
	switch {
	case !followed:
		view.ReplaceReal(query.Scope, access, objects)
	case len(objects) == 0:
		view.PutReal(query.Ref(), nil)
	default:
		view.PutReal(query.Ref(), objects[0])
	}
	return nil
}
