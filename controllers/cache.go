package controllers

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/internal/source/cluster"
	"conseqa.dev/conseqa-operator/internal/verify"
)

// cache is the operator's view of the cluster. Each change queues exactly the objects whose
// status it can affect. The lock is held only to change or clone the verifier, never to prove.
type cache struct {
	realClient *cluster.RealClient
	own        []*ownFeed
	// fetches lets a namespace read one object at a time.
	fetches keymutex.KeyMutex
	heavy   heavyObjects

	mu       sync.Mutex
	verifier *verify.Verifier
	specs    map[v1alpha1.ObjectRef]uint64
	real     map[schema.GroupKind]*realFeed
	// unsettled is replaced, and never changed.
	unsettled map[schema.GroupKind]feedState
	// running is the context of the feeds.
	running context.Context
	// queue is nil on a standby. Nothing is queued until started, when every kind has been listed.
	queue   workQueue
	started bool
	// outdated holds the objects that we wrote, until the watch brings the result.
	outdated sets.Set[v1alpha1.ObjectRef]
	// held wait for a watch to open, and openings counts those.
	held     sets.Set[v1alpha1.ObjectRef]
	openings int
}

func newCache(ownClient client.WithWatch, realClient *cluster.RealClient) *cache {
	c := &cache{
		realClient: realClient,
		verifier:   verify.Against(evidence.NewSet(evidence.Pending)),
		specs:      map[v1alpha1.ObjectRef]uint64{},
		real:       map[schema.GroupKind]*realFeed{},
		unsettled:  map[schema.GroupKind]feedState{},
		fetches:    keymutex.NewHashed(64),
		outdated:   sets.New[v1alpha1.ObjectRef](),
		held:       sets.New[v1alpha1.ObjectRef](),
	}
	c.verifier.Advance(time.Now())
	for _, kind := range v1alpha1.Kinds {
		c.own = append(c.own, &ownFeed{cache: c, client: ownClient, kind: kind, health: notListed(time.Now())})
	}
	return c
}

// view returns the present state, which the caller may read for as long as it likes.
func (c *cache) view() *verify.Verifier {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.verifier.Clone()
}

func (c *cache) put(v version) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ref := v.object.Ref()
	c.outdated.Delete(ref)
	if spec, known := c.specs[ref]; known && spec == v.spec {
		// No verdict reads a status.
		c.verifier.Objects().Refresh(v.object)
		c.enqueue(ref)
		return
	}
	c.specs[ref] = v.spec
	c.heavy.set(ref, v.heavy)
	c.apply(c.verifier.Put(v.object))
}

func (c *cache) remove(ref v1alpha1.ObjectRef) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.specs, ref)
	c.heavy.set(ref, false)
	c.outdated.Delete(ref)
	c.held.Delete(ref)
	c.apply(c.verifier.Delete(ref))
}

// apply follows a change to the verifier.
func (c *cache) apply(affected []v1alpha1.ObjectRef) {
	c.enqueue(affected...)
	// Until every declaration is known, a list would keep too little of the real objects.
	if c.listed() {
		for _, ref := range affected {
			c.supply(ref)
		}
	}
}

func (c *cache) enqueue(refs ...v1alpha1.ObjectRef) {
	if !c.started {
		return
	}
	for _, ref := range refs {
		c.queue.Add(ref)
	}
}

// lead starts the queue. It is the controller's source, so it is called only on the leader.
func (c *cache) lead(_ context.Context, queue workQueue) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = queue
	c.resume()
	return nil
}

// resume queues what waited for a watch to open. A verdict on part of the objects would be wrong, so at first that is all.
func (c *cache) resume() {
	c.openings++
	c.enqueue(c.held.UnsortedList()...)
	c.held.Clear()
	if !c.started && c.queue != nil && c.listed() {
		c.started = true
		for object := range c.verifier.Objects().All() {
			c.enqueue(object.Ref())
		}
	}
}

func (c *cache) listed() bool {
	return !slices.ContainsFunc(c.own, func(f *ownFeed) bool { return !f.listed })
}

// reading is the state on which one status is worked out.
type reading struct {
	*verify.Verifier
	// ownStale says that the watch on one of our kinds is not open.
	ownStale  bool
	unsettled map[schema.GroupKind]feedState
	openings  int
}

// read returns false if an event for the object is sure to come.
func (c *cache) read(ref v1alpha1.ObjectRef) (reading, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.outdated.Has(ref) {
		return reading{}, false
	}
	r := reading{Verifier: c.verifier.Clone(), unsettled: c.unsettled, openings: c.openings}
	r.ownStale = slices.ContainsFunc(c.own, func(f *ownFeed) bool { return !f.current() })
	return r, true
}

// awaitsList reports whether the status depends on something that is yet to be read. That will queue it again.
func (r reading) awaitsList(ref v1alpha1.ObjectRef) bool {
	return len(r.unsettled) > 0 && r.RestsOn(ref, r.Real().Awaits)
}

// mayBeStale reports whether the status depends on a kind whose watch is down.
func (r reading) mayBeStale(ref v1alpha1.ObjectRef) bool {
	return r.ownStale || len(r.unsettled) > 0 && r.RestsOn(ref, func(q evidence.Query) bool { return r.unsettled[q.GroupKind] == stale })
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
