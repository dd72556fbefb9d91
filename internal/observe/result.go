package observe

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
)

// Result is all that an engine has found. It holds no key, nor the hash of one.
type Result struct {
	Totals
	// Boundaries are sorted.
	Boundaries []Boundary
	// Sources are sorted, and of every namespace.
	Sources []Source
}

// Totals count spans, whether or not a declaration picks them.
type Totals struct {
	Spans int
	// NoNamespace counts those that could count for no declaration.
	NoNamespace int
}

// Boundary is what was seen of one Subscription or Router or, in a survey, of one consumer.
type Boundary struct {
	Declaration
	Coverage
	// Witnesses are at most one for each fact, in the order of v1alpha1.Facts.
	Witnesses []Witness
}

// Witness is two invocations that deny a fact.
type Witness struct {
	Fact v1alpha1.Fact
	Claim
	// Invocations are two: a recent example, in the order of their starts.
	Invocations []v1alpha1.Invocation
	// SameKey and SameMessage say what the two have in common.
	SameKey, SameMessage bool
	// AtOnce is how many ran at once, these two among them. It is 0 for Grouping and Delivery.
	AtOnce int
	// Count is how often the fact was denied, and LastSeen when the last such span arrived.
	Count    int
	LastSeen time.Time
}

// Coverage is how much was checked. It confirms nothing.
type Coverage struct {
	// Since is when counting began, and LastSpan when the last usable span arrived.
	Since, LastSpan time.Time
	// Spans counts the invocations that were checked.
	Spans int
	// Pairs counts those that were checked against an earlier one of their key.
	Pairs int
	// OwnerChanges counts how often a key's next invocation was on another member.
	OwnerChanges int
	// PeakConcurrency is the most at once in one member, over all that share its limit.
	PeakConcurrency int
	// Doubtful counts overlaps in a member that one step of its clock could explain.
	Doubtful int
	// Brief counts overlaps of a key across members that a difference of their clocks could explain.
	Brief int
	// Members are sorted names.
	Members []string
	Skipped [skipReasons]int
	// ShedKeys counts the keys and members that were dropped for room. One key in KeyShare is followed now.
	ShedKeys, KeyShare int
}

// NoData reports whether no usable span has arrived.
func (c *Coverage) NoData() bool { return c.LastSpan.IsZero() }

// Skip is why a span that a declaration picks was not checked. It indexes Coverage.Skipped.
type Skip int

// The reasons. A span with NoKey or MangledKey still counts towards its member's limit.
const (
	TooLong Skip = iota
	ReceiveOnly
	NoProcessSpan
	NoKey
	MangledKey
	NoMember
	Ambiguous
	Malformed
	Repeated
	Shed
	skipReasons
)

// Result returns a copy of what has been found so far.
func (e *Engine) Result() Result {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	result := Result{Totals: e.totals, Sources: e.sources.sorted()}
	for _, ref := range slices.SortedFunc(maps.Keys(e.boundaries), v1alpha1.ObjectRef.Compare) {
		result.Boundaries = append(result.Boundaries, e.boundaries[ref].result())
	}
	return result
}

func (b *boundary) result() Boundary {
	result := Boundary{Declaration: b.Declaration, Coverage: b.coverage}
	result.ShedKeys, result.KeyShare = b.shedKeys(), 1<<b.halvings
	for _, m := range b.members {
		result.Members = append(result.Members, m.name)
	}
	slices.Sort(result.Members)
	result.Members = slices.Compact(result.Members)
	for _, fact := range v1alpha1.Facts {
		if d := b.denials[fact]; d != nil {
			first, second := &d.runs[0], &d.runs[1]
			result.Witnesses = append(result.Witnesses, Witness{
				Fact: fact, Claim: b.claims()[fact],
				Invocations: []v1alpha1.Invocation{first.invocation(d.origins[0]), second.invocation(d.origins[1])},
				SameKey:     d.sameKey(), SameMessage: d.sameMessage(),
				AtOnce: d.atOnce, Count: d.count, LastSeen: d.lastSeen,
			})
		}
	}
	return result
}

func (r *run) invocation(from origin) v1alpha1.Invocation {
	invocation := v1alpha1.Invocation{
		Boundary: from.boundary, Member: text.Clip(from.member, nameLimit),
		Start: metav1.NewMicroTime(time.Unix(0, r.start).UTC()), End: metav1.NewMicroTime(time.Unix(0, r.end).UTC()),
		TraceID: r.trace.String(), SpanID: r.span.String(),
	}
	if r.partition != Unknown {
		invocation.Partition = new(r.partition)
	}
	if r.offset != Unknown {
		invocation.Offset = new(r.offset)
	}
	return invocation
}
