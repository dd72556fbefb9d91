package controllers

import (
	"slices"
	"sync"

	"k8s.io/client-go/util/workqueue"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

type workQueue = workqueue.TypedRateLimitingInterface[v1alpha1.ObjectRef]

// fairQueue serves namespaces in turn, so that a flood in one delays another by one object and no more.
// A namespace may use half of the writers that the others leave: if its writes hang it ties up 16 of 32, and the next such namespace 8.
// Its heavy objects are written one at a time, so that it takes at most one of the API server's cores.
type fairQueue struct {
	workQueue
	turns *namespaceTurns
	// getting lets one writer at a time wait for a turn, so that no other takes it.
	getting chan struct{}
}

// NewFairQueue returns a queue that serves namespaces in turn.
func NewFairQueue() workqueue.TypedRateLimitingInterface[v1alpha1.ObjectRef] {
	return newFairQueue(func(v1alpha1.ObjectRef) bool { return false })
}

func newFairQueue(isHeavy func(v1alpha1.ObjectRef) bool) workQueue {
	const name = "verifier"
	turns := &namespaceTurns{
		isHeavy: isHeavy, waiting: map[line][]v1alpha1.ObjectRef{},
		held: map[string]int{}, free: AllWriters, heavyWrite: map[string]v1alpha1.ObjectRef{},
	}
	turns.changed.L = &turns.mu
	ordered := workqueue.NewTypedWithConfig(workqueue.TypedQueueConfig[v1alpha1.ObjectRef]{Name: name, Queue: turns})
	delaying := workqueue.NewTypedDelayingQueueWithConfig(workqueue.TypedDelayingQueueConfig[v1alpha1.ObjectRef]{
		Name: name, Queue: ordered,
	})
	return &fairQueue{turns: turns, getting: make(chan struct{}, 1), workQueue: workqueue.NewTypedRateLimitingQueueWithConfig(newBackoff(),
		workqueue.TypedRateLimitingQueueConfig[v1alpha1.ObjectRef]{DelayingQueue: delaying})}
}

func (q *fairQueue) Get() (ref v1alpha1.ObjectRef, shutdown bool) {
	q.getting <- struct{}{}
	defer func() { <-q.getting }()
	if !q.turns.await() {
		return ref, true
	}
	return q.workQueue.Get()
}

func (q *fairQueue) Done(ref v1alpha1.ObjectRef) {
	// In this order, or a writer could take the object again before its last write is forgotten.
	q.turns.release(ref)
	q.workQueue.Done(ref)
}

func (q *fairQueue) ShutDown() {
	q.workQueue.ShutDown()
	q.turns.close()
}

// line is where a namespace's heavy objects wait, or its others.
type line struct {
	namespace string
	heavy     bool
}

// namespaceTurns is a workqueue.Queue; the work queue deduplicates.
type namespaceTurns struct {
	isHeavy func(v1alpha1.ObjectRef) bool

	mu      sync.Mutex
	changed sync.Cond
	closed  bool

	turns   []line
	waiting map[line][]v1alpha1.ObjectRef
	length  int
	// held and free count writers.
	held map[string]int
	free int
	// heavyWrite is the heavy object that each namespace is writing, if any.
	heavyWrite map[string]v1alpha1.ObjectRef
}

// next is the place in turns of the first line that may have a writer, or -1.
func (q *namespaceTurns) next() int {
	return slices.IndexFunc(q.turns, func(l line) bool {
		_, writingHeavy := q.heavyWrite[l.namespace]
		withinShare := q.held[l.namespace] < q.free
		return withinShare && (!l.heavy || !writingHeavy)
	})
}

// await returns true once Pop has something to give, or false once closed.
func (q *namespaceTurns) await() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.closed && q.next() < 0 {
		q.changed.Wait()
	}
	return !q.closed
}

func (q *namespaceTurns) release(ref v1alpha1.ObjectRef) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.free++
	q.held[ref.Namespace]--
	if q.held[ref.Namespace] == 0 {
		delete(q.held, ref.Namespace)
	}
	if q.heavyWrite[ref.Namespace] == ref {
		delete(q.heavyWrite, ref.Namespace)
	}
	q.changed.Signal()
}

func (q *namespaceTurns) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.changed.Signal()
}

func (q *namespaceTurns) Touch(v1alpha1.ObjectRef) {}

func (q *namespaceTurns) Len() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.length
}

func (q *namespaceTurns) Push(ref v1alpha1.ObjectRef) {
	q.mu.Lock()
	defer q.mu.Unlock()
	l := line{ref.Namespace, q.isHeavy(ref)}
	if len(q.waiting[l]) == 0 {
		q.turns = append(q.turns, l)
	}
	q.waiting[l] = append(q.waiting[l], ref)
	q.length++
	q.changed.Signal()
}

func (q *namespaceTurns) Pop() v1alpha1.ObjectRef {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := q.next()
	l := q.turns[at]
	// The few that were passed over keep their places.
	copy(q.turns[1:], q.turns[:at])
	q.turns = q.turns[1:]
	ref, rest := q.waiting[l][0], q.waiting[l][1:]
	if len(rest) == 0 {
		delete(q.waiting, l)
	} else {
		q.waiting[l] = rest
		q.turns = append(q.turns, l)
	}
	q.length--
	q.held[l.namespace]++
	q.free--
	if l.heavy {
		q.heavyWrite[l.namespace] = ref
	}
	return ref
}
