package observe

import (
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

const (
	// memberSlack allows for JavaScript, which starts spans on whole milliseconds.
	memberSlack = int64(v1alpha1.MemberSlack)
	// clockSlack allows for the clocks of two pods, and for a step of one clock.
	clockSlack = int64(v1alpha1.ClockSlack)
)

// member is a process that runs a boundary's invocations.
type member struct {
	name     string
	lastSeen time.Time
}

// run is one invocation. Its times are in nanoseconds. It holds no pointer, so the collector need not read the tracks.
type run struct {
	start, end   int64
	trace        pcommon.TraceID
	span, parent pcommon.SpanID
	// These are hashes, and 0 when not known.
	member, key, message    uint64
	pod, destination, scope uint32
	offset                  int64
	partition               int32
	// boundary is the serial number of the one that picked it.
	boundary uint32
	// depth counts the runs of its track that were under way when it started.
	depth  uint16
	failed bool
	// parentIsDelivery means that other runs with this parent may be the same invocation, or its batch.
	parentIsDelivery bool
}

func runOf(span ptrace.Span, scope uint32) run {
	return run{
		start: int64(span.StartTimestamp()), end: int64(span.EndTimestamp()),
		trace: span.TraceID(), span: span.SpanID(), parent: span.ParentSpanID(),
		scope: scope, failed: failed(span),
	}
}

func (r *run) wellFormed() bool { return r.start > 0 && r.end >= r.start && !r.span.IsEmpty() }

func sameMember(a, b *run) bool { return a.member == b.member }

func slack(a, b *run) int64 {
	if sameMember(a, b) {
		return memberSlack
	}
	return clockSlack
}

// overlap reports whether two runs were under way at once, however their clocks err.
func overlap(a, b *run) bool { return overlapBy(a, b) > slack(a, b) }

func overlapBy(a, b *run) int64 { return min(a.end-b.start, b.end-a.start) }

// overlapInPod reports whether two runs were under way at once by the clock that a pod's processes share.
func overlapInPod(a, b *run) bool {
	return a.pod != 0 && a.pod == b.pod && overlapBy(a, b) > memberSlack
}

func sameSpan(a, b *run) bool { return a.span == b.span && a.trace == b.trace }

// sameParent reports whether two runs come from one delivery, or one batch.
func sameParent(a, b *run) bool {
	return a.parentIsDelivery && b.parentIsDelivery && a.parent == b.parent && a.trace == b.trace
}

// maybeOneInvocation reports whether two spans that overlap in a member could be of one invocation.
func maybeOneInvocation(a, b *run) bool {
	if sameParent(a, b) {
		return true
	}
	if a.message != 0 && b.message != 0 {
		return a.message == b.message
	}
	nested := (a.parent == b.span || b.parent == a.span) && a.trace == b.trace
	twoInstrumentations := a.scope != b.scope && a.boundary == b.boundary
	return nested || twoInstrumentations
}

func onTwoPartitions(a, b *run) bool {
	return a.partition != Unknown && b.partition != Unknown && a.partition != b.partition && a.destination == b.destination
}

// sentApart reports whether the transport, and not the consumer, let two runs of a key part ways.
func sentApart(a, b *run) bool {
	twoDestinations := a.destination != 0 && b.destination != 0 && a.destination != b.destination
	return twoDestinations || onTwoPartitions(a, b)
}

// mayRetry reports whether again could be the retry of first.
func mayRetry(first, again *run) bool {
	return first.failed && first.end-again.start <= slack(first, again)
}
