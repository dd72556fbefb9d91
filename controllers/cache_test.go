package controllers

import (
	"errors"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/keymutex"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/controllers/metrics"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/test/fixture"
)

// leader is an operator's cache and writer, which a test feeds by hand. What needs a server is in test/integration.
type leader struct {
	*fixture.Shop
	cache  *cache
	writer *statusWriter
}

func newLeader(t *testing.T) *leader {
	t.Helper()
	l := &leader{Shop: fixture.NewShop(), cache: newCache(nil, nil)}
	l.cache.running = t.Context()
	work := &metrics.Work{Verification: prometheus.NewHistogram(prometheus.HistogramOpts{})}
	l.writer = &statusWriter{cache: l.cache, proving: keymutex.NewHashed(1), work: work}
	queue := NewFairQueue()
	t.Cleanup(queue.ShutDown)
	if err := l.cache.lead(t.Context(), queue); err != nil {
		t.Fatal(err)
	}
	for _, f := range l.cache.own {
		f.Report(nil)
	}
	l.put(l.Objects()...)
	return l
}

func (l *leader) put(objects ...v1alpha1.Object) {
	for _, object := range objects {
		l.cache.put((&ownFeed{}).Reduce(object.DeepCopyObject()))
	}
}

// store acts as if the Subscription's status had been written, and returns whether it says Ready.
func (l *leader) store(t *testing.T) bool {
	t.Helper()
	_, verified := l.writer.verify(l.Subscription.Ref())
	if verified == nil {
		t.Fatal("the status is held back")
	}
	l.put(verified)
	return verified.CommonStatus().Ready()
}

func (l *leader) held() bool {
	_, verified := l.writer.verify(l.Subscription.Ref())
	return verified == nil
}

func (l *leader) drain() (count int) {
	for ; l.cache.queue.Len() > 0; count++ {
		ref, _ := l.cache.queue.Get()
		l.cache.queue.Done(ref)
	}
	return count
}

func TestASpecThatChangesAtTheSameGenerationIsLinkedAgain(t *testing.T) {
	l := newLeader(t)
	l.Subscription.Spec.Dispatch.PoolRef.Name = "restored"
	l.put(l.Subscription)
	if l.store(t) {
		t.Error("it is Ready with a pool that does not exist")
	}
	l.Pool.Name = "restored"
	l.drain()
	l.put(l.Pool)
	if queued := l.drain(); queued != 3 || !l.store(t) {
		t.Errorf("the new pool queued %d objects, want itself, its user and that one's Topic, and a Ready user", queued)
	}
}

func TestAStaleCacheOnlyWithdraws(t *testing.T) {
	l := newLeader(t)
	l.store(t)
	pools := l.cache.own[1]
	pools.Report(errWatchEnded)

	l.Topic.Spec.Ordering = v1alpha1.OrderingNone
	l.put(l.Topic)
	if l.store(t) {
		t.Fatal("the loss was not written")
	}
	l.Topic.Spec.Ordering = v1alpha1.OrderingWithinGroup
	l.put(l.Topic)
	if !l.held() {
		t.Fatal("the proof came back while the pools could not be seen")
	}
	l.drain()
	pools.Report(nil)
	if queued := l.drain(); queued != 1 || !l.store(t) {
		t.Errorf("the watch came back, and queued %d objects", queued)
	}
}

func TestAWrittenObjectWaitsForItsEvent(t *testing.T) {
	l := newLeader(t)
	stored, _ := l.writer.verify(l.Subscription.Ref())
	l.cache.replaced(stored)
	if !l.held() {
		t.Error("a write was tried that could only conflict")
	}
	l.put(l.Subscription)
	l.cache.replaced(stored) // the event has overtaken the reply
	if l.held() {
		t.Error("it waits for an event that has come")
	}
}

func TestWhenAFailingRealKindIsGivenUp(t *testing.T) {
	kind := schema.GroupKind{Group: "apps", Kind: "Deployment"}
	forbidden, missing := apierrors.NewForbidden(schema.GroupResource{}, "", nil), apierrors.NewNotFound(schema.GroupResource{}, "")
	for name, test := range map[string]struct {
		cause              error
		failing, answering time.Duration
		want               evidence.Access
	}{
		"refused for a moment":           {forbidden, time.Second, time.Hour, evidence.Complete},
		"refused":                        {forbidden, refusalPatience, time.Hour, evidence.Forbidden},
		"uninstalled":                    {missing, refusalPatience, time.Hour, evidence.NotInstalled},
		"failing for a while":            {errors.New("500"), watchPatience / 2, time.Hour, evidence.Complete},
		"failing":                        {errors.New("500"), watchPatience, time.Hour, evidence.Unavailable},
		"the whole server has been down": {errors.New("refused"), time.Hour, time.Second, evidence.Complete},
	} {
		c, start := newCache(nil, nil), time.Now()
		f := &realFeed{cache: c, scope: evidence.Scope{GroupKind: kind}, ctx: t.Context()}
		f.Report(nil)
		f.note(test.cause, start)
		f.review(start.Add(test.failing), test.answering)
		if got := c.verifier.Real().Access(f.scope); got != test.want {
			t.Errorf("%s: access %d, want %d", name, got, test.want)
		}
	}
}
