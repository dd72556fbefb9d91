package controllers

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
)

// Start implements manager.Runnable.
func (c *cache) Start(ctx context.Context) error {
	c.running = ctx
	for _, f := range c.own {
		go Follow(ctx, string(f.kind), f.client, func() client.ObjectList { return f.kind.NewList() }, f)
	}
	go wait.UntilWithContext(ctx, func(context.Context) { c.trim() }, time.Minute)
	go wait.UntilWithContext(ctx, func(context.Context) { c.retryRefused() }, refusedRound)
	wait.UntilWithContext(ctx, func(context.Context) { c.review(time.Now()) }, time.Second)
	return nil
}

// NeedLeaderElection is false: a standby fills its cache too, so that it can take over at once.
func (*cache) NeedLeaderElection() bool { return false }

// supply starts a feed for each kind that a declaration reads, and fetches any object of which too little was kept.
func (c *cache) supply(declaration v1alpha1.ObjectRef) {
	for _, query := range c.verifier.Objects().Reads(declaration) {
		f := c.real[query.GroupKind]
		if f == nil {
			f = c.startFeed(query.GroupKind)
		}
		if ref := query.Ref(); c.verifier.Real().Get(ref).Lacks(query.Need) && !f.fetching.Has(ref) {
			f.fetching.Insert(ref)
			c.noteSettled(f)
			go f.fetch(ref)
		}
	}
}

func (c *cache) startFeed(kind schema.GroupKind) *realFeed {
	f := &realFeed{cache: c, client: c.realClient, scope: evidence.Scope{GroupKind: kind}, health: notListed(time.Now())}
	f.fetching, f.turn = sets.New[v1alpha1.RealRef](), make(chan struct{}, 1)
	f.ctx, f.stop = context.WithCancel(c.running)
	c.real[kind] = f
	c.noteSettled(f)
	go follow(f.ctx, kind.String(), f.connect, f)
	return f
}

func (c *cache) stopFeed(f *realFeed) (affected []v1alpha1.ObjectRef) {
	f.stop()
	delete(c.real, f.scope.GroupKind)
	c.noteSettled(f)
	return c.verifier.ReplaceReal(f.scope, evidence.Pending, nil)
}

// noteSettled keeps unsettled and stale up to date.
func (c *cache) noteSettled(f *realFeed) {
	kind := f.scope.GroupKind
	current, followed := c.real[kind]
	setMember(c.unsettled, kind, followed && current.unsettled())
	if stale := followed && current.stale(); stale != c.stale.Has(kind) {
		c.stale = c.stale.Clone()
		setMember(c.stale, kind, stale)
	}
}

func setMember[T comparable](set sets.Set[T], item T, member bool) {
	if member {
		set.Insert(item)
	} else {
		set.Delete(item)
	}
}

// trim lets go of what no declaration reads any more.
func (c *cache) trim() {
	view := c.view()
	for _, object := range view.Real().All() {
		if object.Trimmed(view.Needs(object.Ref)) == object {
			continue
		}
		c.mu.Lock()
		if latest := c.verifier.Real().Get(object.Ref); latest != nil {
			c.apply(c.verifier.PutReal(object.Ref, latest.Trimmed(c.verifier.Needs(object.Ref))))
		}
		c.mu.Unlock()
	}
}

// review acts on the passing of time: on waivers and witnesses that end, and on watches that nobody needs or that keep failing.
func (c *cache) review(now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var answering time.Duration
	for _, f := range c.own {
		answering = max(answering, f.currentFor(now))
		failing := f.failingFor(now)
		if logIsDue := failing >= refusalPatience && failing%watchPatience < time.Second; logIsDue {
			log.FromContext(c.running).Error(f.cause, "The watch is failing, so no new proof is written", "kind", f.kind)
		}
	}
	affected := c.verifier.Advance(now)
	for _, f := range c.real {
		if !c.verifier.Objects().ReadsIn(f.scope) {
			c.stopFeed(f)
			continue
		}
		affected = append(affected, f.review(now, answering)...)
		c.noteSettled(f)
	}
	c.apply(affected)
}

// failingFor says for how long the watch on one of our kinds has been failing.
func (c *cache) failingFor(kind v1alpha1.Kind) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.own[slices.Index(v1alpha1.Kinds, kind)].failingFor(time.Now())
}

// checkReady is the readiness probe.
func (c *cache) checkReady(*http.Request) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range c.own {
		if !f.listed || f.failingFor(time.Now()) >= watchPatience {
			return fmt.Errorf("the watch on %s is not open: %w", f.kind.Plural(), f.cause)
		}
	}
	return nil
}

// objects lists every object as it is stored, or returns false until it has them all.
func (c *cache) objects() ([]v1alpha1.Object, bool) {
	c.mu.Lock()
	verifier, listed := c.verifier.Clone(), c.listed()
	c.mu.Unlock()
	return slices.Collect(verifier.Objects().All()), listed
}
