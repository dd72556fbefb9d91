package controllers

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/internal/source/cluster"
	"conseqa.dev/conseqa-operator/internal/verify"
)

// refusalPatience is how long a kind must be refused before that is believed. A server
// that is starting refuses everything for a moment, which must not cost every proof.
const refusalPatience = 3 * time.Second

// realFeed follows one real kind, for as long as a declaration is judged by it.
type realFeed struct {
	cache  *cache
	client *cluster.RealClient
	scope  evidence.Scope
	ctx    context.Context
	stop   func()
	health
	// fetching are the objects that are being read again.
	fetching sets.Set[v1alpha1.RealRef]
	// turn lets a refused feed try again. Only retryRefused uses lastTurn.
	turn     chan struct{}
	lastTurn time.Time
}

func (f *realFeed) connect() (*toolscache.ListWatch, error) {
	if err := f.awaitTurn(); err != nil {
		return nil, err
	}
	resource, err := f.client.Resource(f.scope)
	if err != nil {
		return nil, err
	}
	return &toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return resource.List(ctx, options)
		},
		WatchFuncWithContext: resource.Watch,
	}, nil
}

// Reduce keeps only the name of an object that nobody reads, so that neither its size nor its churn costs anything.
func (f *realFeed) Reduce(whole runtime.Object) *evidence.Object {
	content := whole.(*unstructured.Unstructured)
	ref := cluster.RefOf(f.scope.GroupKind, content)
	f.cache.mu.Lock()
	need := f.cache.verifier.Needs(ref)
	f.cache.mu.Unlock()
	return cluster.Keep(f.ctx, ref, content, need)
}

func (f *realFeed) Replace(objects []*evidence.Object) {
	f.change(func(v *verify.Verifier) []v1alpha1.ObjectRef {
		return v.ReplaceReal(f.scope, evidence.Complete, objects)
	})
}

func (f *realFeed) Put(object *evidence.Object) {
	f.change(func(v *verify.Verifier) []v1alpha1.ObjectRef { return v.PutReal(object.Ref, object) })
}

func (f *realFeed) Remove(object *evidence.Object) {
	f.change(func(v *verify.Verifier) []v1alpha1.ObjectRef { return v.PutReal(object.Ref, nil) })
}

func (f *realFeed) Report(err error) {
	f.change(func(v *verify.Verifier) []v1alpha1.ObjectRef {
		f.note(err, time.Now())
		if err != nil {
			return nil
		}
		f.cache.resume()
		return v.SetAccess(f.scope, evidence.Complete)
	})
}

// change does nothing once the feed has been stopped.
func (f *realFeed) change(edit func(*verify.Verifier) []v1alpha1.ObjectRef) {
	f.cache.mu.Lock()
	defer f.cache.mu.Unlock()
	if f.ctx.Err() == nil {
		f.cache.apply(edit(f.cache.verifier))
		f.cache.noteSettled(f)
	}
}

// fetch reads an object of which too little was kept, because nobody named it then.
func (f *realFeed) fetch(ref v1alpha1.RealRef) {
	f.cache.fetches.LockKey(ref.Namespace)
	defer func() { _ = f.cache.fetches.UnlockKey(ref.Namespace) }() // it never fails
	object, err := f.read(ref)
	f.change(func(v *verify.Verifier) []v1alpha1.ObjectRef {
		f.fetching.Delete(ref)
		switch {
		case err != nil:
			// An open watch outlives its permission. A new list finds out what is wrong.
			return f.cache.stopFeed(f)
		case !v.Real().Get(ref).Lacks(v.Needs(ref)): // the watch was quicker
			return nil
		}
		return v.PutReal(ref, object)
	})
}

// read returns nil for an object that does not exist.
func (f *realFeed) read(ref v1alpha1.RealRef) (object *evidence.Object, err error) {
	ctx, cancel := context.WithTimeout(f.ctx, watchPatience)
	defer cancel()
	err = f.client.List(ctx, evidence.ScopeOf(ref), ref.Name, func(_ v1alpha1.RealRef, content *unstructured.Unstructured) {
		object = f.Reduce(content)
	})
	return object, err
}

// review gives up on a kind that has failed for long enough. While the whole server is
// unreachable it accepts no edits, so only the time since it has been answering counts.
func (f *realFeed) review(now time.Time, answering time.Duration) (affected []v1alpha1.ObjectRef) {
	verifier, access := f.cache.verifier, f.access()
	switch {
	case f.current() || access == verifier.Real().Access(f.scope):
		return nil
	case access != evidence.Unavailable && now.Sub(f.causeSince) >= refusalPatience:
		affected = verifier.ReplaceReal(f.scope, access, nil)
	case min(f.failingFor(now), answering) >= watchPatience && verifier.Real().Access(f.scope) != evidence.Unavailable:
		// The objects are kept, though nothing reads them, because the watch may resume without a list.
		affected = verifier.SetAccess(f.scope, evidence.Unavailable)
	default:
		return nil
	}
	// A missing CRD is no fault of the operator's, and normal for KEDA's. Statuses say where it matters.
	if access != evidence.NotInstalled {
		log.FromContext(f.ctx).Error(f.cause, "Cannot read a kind that a declaration is judged by", "kind", f.scope.String())
	}
	return affected
}

// stale reports whether verdicts read the kind as complete while its watch is down.
func (f *realFeed) stale() bool {
	return f.cache.verifier.Real().Access(f.scope) == evidence.Complete && !f.current()
}

// unsettled reports whether more is to come from the feed. Of a kind that has been given up none is awaited, since its verdicts fail closed.
func (f *realFeed) unsettled() bool {
	return f.stale() || len(f.fetching) > 0 || f.cache.verifier.Real().Access(f.scope) == evidence.Pending
}
