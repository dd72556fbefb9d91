package observe

import (
	"slices"
	"sort"
)

// trackLimit is the most runs of one key, lane or member that are remembered.
const trackLimit = 1024

// track is the runs of one key, lane, message or member, in the order of their ends.
type track struct {
	runs []run
	// longest bounds how far past a run's end another that overlaps it can end.
	longest int64
	// touched is when a run was last added, by the caller's clock.
	touched int64
}

// after is the index of the first run that ends after a time. That is mostly near the end, so the search widens from there.
func (t *track) after(time int64) int {
	from, to := len(t.runs), len(t.runs)
	for step := 1; from > 0 && t.runs[from-1].end > time; step *= 4 {
		from, to = max(from-step, 0), from-1
	}
	return from + sort.Search(to-from, func(i int) bool { return t.runs[from+i].end > time })
}

// near returns some runs, among which are all that share an instant with r.
func (t *track) near(r *run) []run {
	last := max(r.end, r.end+t.longest) // The sum can overflow.
	return t.runs[t.after(r.start-1):t.after(last)]
}

// has reports whether the track already holds this span, or another of the same invocation.
func (t *track) has(r *run) bool {
	near := t.near(r)
	for i := range near {
		other := &near[i]
		if sameSpan(other, r) || sameMember(other, r) && overlap(other, r) && maybeOneInvocation(other, r) {
			return true
		}
	}
	return false
}

// add inserts a run and returns its index.
func (t *track) add(r *run) int {
	if len(t.runs) == trackLimit {
		t.thin()
	}
	if len(t.runs) == cap(t.runs) {
		t.runs = append(make([]run, 0, min(len(t.runs)+len(t.runs)/2+1, trackLimit)), t.runs...)
	}
	at := t.after(r.end)
	t.runs = slices.Insert(t.runs, at, *r)
	t.longest = max(t.longest, r.end-r.start)
	return at
}

// thin drops every other run of the older half. A long span that comes late then
// still meets some of those that it overlapped.
func (t *track) thin() {
	kept := t.runs[:0]
	t.longest = 0
	for i, r := range t.runs {
		if i%2 == 0 || i >= len(t.runs)/2 {
			kept = append(kept, r)
			t.longest = max(t.longest, r.end-r.start)
		}
	}
	t.runs = kept
}

// crowd is some runs that were all under way in one member or pod when the last of them started.
type crowd struct {
	size int
	// other has the key of last, if any of them does.
	other, last *run
}

func pair(a, b *run) crowd {
	if a.start > b.start {
		a, b = b, a
	}
	return crowd{size: 2, other: a, last: b}
}

// crowdAround returns the largest crowd that the run just added at an index is part of,
// or none if it has no more than so many. With byPartition, runs that were sent apart do not count.
func (t *track) crowdAround(at, moreThan int, byPartition bool) crowd {
	together := func(a, b *run) bool {
		return a != b && sameMember(a, b) && overlap(a, b) && (!byPartition || !sentApart(a, b))
	}
	added := &t.runs[at]
	deepest := added
	near := t.near(added)
	for i := range near {
		other := &near[i]
		if !together(other, added) {
			continue
		}
		if other.start <= added.start {
			added.depth++
		} else {
			other.depth++
		}
		if other.start > added.start && other.depth > deepest.depth {
			deepest = other
		}
	}
	if added.depth >= deepest.depth {
		deepest = added
	}
	if int(deepest.depth) < moreThan {
		return crowd{}
	}

	// Count again: depth may include a span that was forgotten and then sent a second time.
	// Runs that each overlap a later one also overlap each other.
	found := crowd{size: 1, last: deepest}
	near = t.near(deepest)
	for i := range near {
		if other := &near[i]; other.start <= deepest.start && together(other, deepest) {
			found.size++
			if found.other == nil || other.key == deepest.key {
				found.other = other
			}
		}
	}
	return found
}
