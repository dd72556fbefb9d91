package controllers

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/controllers/admission"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/internal/verify"
)

// reading is the cache at one moment, with how far it can be relied on.
type reading struct {
	*verify.Verifier
	// ownStale says that the watch on one of our kinds is not open, and stale lists the real kinds of which that is so.
	ownStale bool
	stale    sets.Set[schema.GroupKind]
	// settled says that no real kind is loading or stale.
	settled  bool
	openings int
}

// reading needs the lock to be held.
func (c *cache) reading() reading {
	return reading{
		Verifier: c.verifier.Clone(),
		ownStale: slices.ContainsFunc(c.own, func(f *ownFeed) bool { return !f.current() }),
		stale:    c.stale,
		settled:  len(c.unsettled) == 0,
		openings: c.openings,
	}
}

// read returns the state on which to work out an object's status, or false if the watch is about to bring a later version of it.
func (c *cache) read(ref v1alpha1.ObjectRef) (reading, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.outdated.Has(ref) {
		return reading{}, false
	}
	return c.reading(), true
}

func (c *cache) admissionView() admission.View {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.reading()
	return admission.View{Verifier: r.Verifier, Current: !r.ownStale, Stale: r.stale.Has}
}

// awaitsList reports whether the status depends on something that is yet to be read. That will queue it again.
func (r reading) awaitsList(ref v1alpha1.ObjectRef) bool {
	return !r.settled && r.RestsOn(ref, r.Real().Awaits)
}

// mayBeStale reports whether the status depends on a kind whose watch is down.
func (r reading) mayBeStale(ref v1alpha1.ObjectRef) bool {
	return r.ownStale || len(r.stale) > 0 && r.RestsOn(ref, func(q evidence.Query) bool { return r.stale.Has(q.GroupKind) })
}

// hold queues the object again when a watch opens, which may have happened since the reading.
func (c *cache) hold(ref v1alpha1.ObjectRef, r reading) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.openings != r.openings {
		c.enqueue(ref)
	} else if c.verifier.Objects().Get(ref) != nil {
		c.held.Insert(ref)
	}
}

// replaced notes that the server now has a later version than stored, so that no
// write is tried that could only conflict.
func (c *cache) replaced(stored v1alpha1.Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.verifier.Objects().Get(stored.Ref()) == stored {
		c.outdated.Insert(stored.Ref())
	}
}
