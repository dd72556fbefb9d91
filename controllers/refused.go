package controllers

import (
	"slices"
	"time"

	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/internal/source/cluster"
)

// A setting can name any kind, so one tenant can name thousands that are missing or forbidden. Their feeds
// do not retry by themselves: each round asks discovery once, and lets a few of the kinds that it serves try again.
const (
	refusedRound    = 2 * time.Second
	retriesPerRound = 4
)

// refused reports whether the verdicts already say that the kind is missing or forbidden. The caller holds the cache's lock.
func (f *realFeed) refused() bool {
	access := f.cache.verifier.Real().Access(f.scope)
	return access == f.access() && (access == evidence.NotInstalled || access == evidence.Forbidden)
}

// awaitTurn returns when the feed may try to list its kind.
func (f *realFeed) awaitTurn() error {
	f.cache.mu.Lock()
	refused := f.refused()
	f.cache.mu.Unlock()
	if !refused {
		f.client.Rediscover()
		return nil
	}
	select {
	case <-f.turn:
		return nil
	case <-f.ctx.Done():
		return f.ctx.Err()
	}
}

// retryRefused is one round. The kinds that have waited longest go first.
func (c *cache) retryRefused() {
	feeds := c.refusedFeeds()
	if len(feeds) == 0 {
		return
	}
	c.realClient.Rediscover()
	slices.SortFunc(feeds, func(a, b *realFeed) int { return a.lastTurn.Compare(b.lastTurn) })
	retries := 0
	for _, f := range feeds {
		_, err := c.realClient.Resource(f.scope)
		if cluster.AccessAfter(err) == evidence.Unavailable {
			return // discovery has failed, and each retry needs it
		}
		if stillMissing := err != nil && f.missing(); stillMissing {
			continue
		}
		select {
		case f.turn <- struct{}{}:
		default: // it has not used its last turn yet
		}
		f.lastTurn = time.Now()
		retries++
		if retries == retriesPerRound {
			return
		}
	}
}

// missing reports whether the feed's last try found no such kind. A forbidden one must try again to learn that its CRD is gone.
func (f *realFeed) missing() bool {
	f.cache.mu.Lock()
	defer f.cache.mu.Unlock()
	return f.access() == evidence.NotInstalled
}

func (c *cache) refusedFeeds() (feeds []*realFeed) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, f := range c.real {
		if f.refused() {
			feeds = append(feeds, f)
		}
	}
	return feeds
}
