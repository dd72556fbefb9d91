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
	// unsettled are the real kinds that are loading or stale. Readings share stale, so it is replaced and never changed.
	unsettled, stale sets.Set[schema.GroupKind]
	// running is the context of the feeds.
	running context.Context
	// queue is nil on a standby. Nothing is queued until started, when every kind has been listed.
	queue   workQueue
	started bool
	// outdated holds the objects whose status we wrote, until the watch brings the result.
	outdated sets.Set[v1alpha1.ObjectRef]
	// held are the objects whose status waits for a watch to open. openings counts the times that one has.
	held     sets.Set[v1alpha1.ObjectRef]
	openings int
}

func newCache(ownClient client.WithWatch, realClient *cluster.RealClient) *cache {
	c := &cache{
		realClient: realClient,
		verifier:   verify.Against(evidence.NewSet(evidence.Pending)),
		specs:      map[v1alpha1.ObjectRef]uint64{},
		real:       map[schema.GroupKind]*realFeed{},
		unsettled:  sets.New[schema.GroupKind](),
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

// apply queues the objects that a change to the verifier affects, and follows the real kinds that they read.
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

// resume queues what waited for a watch to open. The first time that every kind is listed it queues
// all objects: until then none is queued, since a verdict on part of them would be wrong.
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
