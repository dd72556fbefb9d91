package observe

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

var (
	epoch   = time.Unix(1e9, 0)
	poolRef = v1alpha1.ObjectRef{Kind: v1alpha1.KindExecutionPool, Namespace: "shop", Name: "workers"}
)

// sent is a span of a test, in milliseconds. It is a process span of orders unless it has a name.
type sent struct {
	start, end, id, parent, trace          int
	namespace, pod, key, name, scope, from string
	partition                              int
	group, operation                       string
	failed, keyless                        bool
	// process is one of the pod's. Spans with one message number are of one message.
	process, message int
}

func (s sent) traces(offset int) ptrace.Traces {
	id := func(n int) pcommon.SpanID { return pcommon.SpanID(binary.BigEndian.AppendUint64(nil, uint64(n))) }
	traces := ptrace.NewTraces()
	resource := traces.ResourceSpans().AppendEmpty()
	resource.Resource().Attributes().PutStr("service.name", "worker")
	resource.Resource().Attributes().PutStr("k8s.namespace.name", cmp.Or(s.namespace, "shop"))
	resource.Resource().Attributes().PutStr("k8s.pod.name", cmp.Or(s.pod, "a"))
	resource.Resource().Attributes().PutInt("process.pid", int64(s.process))
	scope := resource.ScopeSpans().AppendEmpty()
	scope.Scope().SetName(s.scope)
	span := scope.Spans().AppendEmpty()
	span.SetName(s.name)
	span.SetTraceID(pcommon.TraceID{byte(s.trace)})
	span.SetSpanID(id(1000 + offset))
	if s.id != 0 {
		span.SetSpanID(id(s.id))
	}
	span.SetParentSpanID(id(s.parent))
	span.SetStartTimestamp(pcommon.NewTimestampFromTime(epoch.Add(time.Duration(s.start) * time.Millisecond)))
	span.SetEndTimestamp(pcommon.NewTimestampFromTime(epoch.Add(time.Duration(s.end) * time.Millisecond)))
	if s.failed {
		span.Status().SetCode(ptrace.StatusCodeError)
	}
	if s.name == "" {
		span.Attributes().PutStr("messaging.operation", cmp.Or(s.operation, "process"))
		span.Attributes().PutStr("messaging.source.name", cmp.Or(s.from, "orders"))
		span.Attributes().PutStr("messaging.kafka.consumer.group", s.group)
		if !s.keyless {
			span.Attributes().PutStr("messaging.kafka.message.key", cmp.Or(s.key, "k"))
		}
		span.Attributes().PutInt("messaging.kafka.partition", int64(s.partition))
		span.Attributes().PutStr("messaging.kafka.message.offset", fmt.Sprint(cmp.Or(s.message, offset)))
	}
	return traces
}

func lanes(namespace, name string, edits ...func(*Declaration)) Declaration {
	ref := v1alpha1.ObjectRef{Kind: v1alpha1.KindSubscription, Namespace: namespace, Name: name}
	d := Declaration{
		Ref: ref, ObservedBy: v1alpha1.ObservedBy{Service: "worker", Destination: name}, Keyed: true,
		Grouping: Claim{Object: ref}, LaneConcurrency: Claim{ref, 1}, Handover: Claim{Object: ref},
	}
	for _, edit := range edits {
		edit(&d)
	}
	return d
}

func feed(e *Engine, spans ...sent) {
	for _, s := range spans {
		e.Add(s.traces(e.totals.Spans), epoch.Add(time.Hour))
	}
}

func denied(e *Engine) (facts []string) {
	for _, b := range e.Result().Boundaries {
		for _, w := range b.Witnesses {
			facts = append(facts, string(w.Fact))
		}
	}
	return facts
}

// twice plays two spans that overlap, and two more of their kind later.
func twice(a, b sent) []sent {
	a.end, b.start, b.end = 100, 50, 150
	c, d := a, b
	c.start, c.end, d.start, d.end = 5000, 5100, 5050, 5150
	return []sent{a, b, c, d}
}

func TestTraps(t *testing.T) {
	orders := func(edits ...func(*Declaration)) []Declaration {
		return []Declaration{lanes("shop", "orders", edits...)}
	}
	own := func(d *Declaration) { d.Span = "handle" }
	serial := func(d *Declaration) { d.MemberConcurrency = Claim{poolRef, 1} }
	group := func(name string) Declaration {
		return lanes("shop", name, func(d *Declaration) { d.Destination, d.Group = "orders", name })
	}
	busy := make([]sent, 3*trackLimit)
	for i := range busy {
		busy[i] = sent{pod: "b", start: i * 200, end: i*200 + 100}
	}
	for _, c := range []struct {
		name         string
		declarations []Declaration
		spans        []sent
		want         []string
	}{
		{"a key twice at once", orders(), twice(sent{}, sent{}), []string{"LaneConcurrency"}},
		{"one overlap may be a step of the clock", orders(), twice(sent{}, sent{})[:2], nil},
		{"two keys of one partition", orders(), twice(sent{}, sent{key: "other"}), nil},
		{"a key sent apart", orders(), twice(sent{}, sent{partition: 1}), []string{"Grouping"}},
		{"an operation in capitals", orders(), twice(sent{}, sent{operation: "PROCESS"}), []string{"LaneConcurrency"}},
		{"two processes of one pod", orders(), twice(sent{}, sent{process: 1}), []string{"Handover"}},
		{"two processes, once", orders(), twice(sent{}, sent{process: 1})[:2], nil},
		{"two processes within rounding", orders(), []sent{
			{end: 10}, {process: 1, start: 8, end: 20}, {start: 5000, end: 5010}, {process: 1, start: 5008, end: 5020},
		}, nil},
		{"two pods, whose clocks may differ", orders(), twice(sent{}, sent{pod: "b"}), nil},
		{"a message with no key on two members", orders(), []sent{
			{keyless: true, message: 7, end: 9000}, {keyless: true, message: 7, pod: "b", start: 3000, end: 3010},
		}, []string{"Handover"}},
		{"a message with no key, run again later", orders(), []sent{
			{keyless: true, message: 7, end: 3000}, {keyless: true, message: 7, pod: "b", start: 3000, end: 3010},
		}, nil},
		{"two messages with no key", orders(), []sent{{keyless: true, end: 9000}, {keyless: true, pod: "b", start: 3000, end: 3010}}, nil},
		{"mangled keys", orders(), twice(sent{key: "\ufffd"}, sent{key: "\ufffd"}), nil},
		{"another namespace", orders(), twice(sent{namespace: "other"}, sent{namespace: "other"}), nil},
		{"two groups", orders(), twice(sent{group: "x"}, sent{group: "y"}), nil},
		{"two groups that spans do not name", []Declaration{group("x"), group("y")}, twice(sent{}, sent{}), nil},
		{"spans that last until the ack", orders(), twice(
			sent{scope: "@opentelemetry/instrumentation-amqplib"}, sent{scope: "@opentelemetry/instrumentation-amqplib"}), nil},
		{"an error handler", orders(), twice(sent{scope: "io.opentelemetry.spring-kafka-2.7", failed: true}, sent{}), nil},
		{"spans of one poll", orders(), twice(sent{parent: 7}, sent{parent: 7}), nil},
		{"a shared pool", []Declaration{lanes("shop", "orders", serial), lanes("shop", "refunds", serial)},
			twice(sent{}, sent{from: "refunds"}), []string{"MemberConcurrency"}},
		{"a long span that comes last", orders(), append(busy, sent{start: 1000, end: 360_000}), []string{"Handover"}},
		{"children before their parents", orders(own), []sent{
			{name: "handle", parent: 3, end: 10}, {name: "between", id: 3, parent: 1, end: 10}, {id: 1, end: 10},
			{id: 2, partition: 1, start: 20, end: 30}, {name: "handle", parent: 2, start: 20, end: 30},
		}, []string{"Grouping"}},
		{"handlers of another destination", orders(own), []sent{
			{id: 1, from: "refunds"}, {id: 2, from: "refunds", partition: 1}, {name: "handle", parent: 1}, {name: "handle", parent: 2},
		}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := New(Options{})
			e.Declare(c.declarations, epoch)
			feed(e, c.spans...)
			if got := denied(e); !slices.Equal(got, c.want) {
				t.Errorf("denied %v, want %v", got, c.want)
			}
		})
	}
}

// The observer keeps a witness of one key through edits that mend nothing.
func TestOneMessageIsOneKey(t *testing.T) {
	e := New(Options{})
	e.Declare([]Declaration{lanes("shop", "orders")}, epoch)
	feed(e, sent{keyless: true, message: 7, end: 9000}, sent{keyless: true, message: 7, pod: "b", start: 3000, end: 3010})
	if witnesses := e.Result().Boundaries[0].Witnesses; len(witnesses) != 1 || !witnesses[0].SameKey {
		t.Errorf("the witnesses are %+v", witnesses)
	}
}

func TestBriefOverlapsAcrossPodsAreCounted(t *testing.T) {
	e := New(Options{})
	e.Declare([]Declaration{lanes("shop", "orders")}, epoch)
	feed(e, twice(sent{}, sent{pod: "b"})...)
	if b := e.Result().Boundaries[0]; b.Brief != 2 || b.Witnesses != nil {
		t.Errorf("%d brief overlaps, and the witnesses %+v", b.Brief, b.Witnesses)
	}
}

func TestDeclarationsChangeWhileItRuns(t *testing.T) {
	e := New(Options{})
	expect := func(when string, want ...string) {
		t.Helper()
		if got := denied(e); !slices.Equal(got, want) {
			t.Errorf("%s: denied %v, want %v", when, got, want)
		}
	}
	e.Declare([]Declaration{lanes("shop", "orders")}, epoch)
	feed(e, sent{})
	e.Declare([]Declaration{lanes("shop", "orders"), lanes("shop", "refunds")}, epoch)
	feed(e, sent{partition: 1})
	expect("beside a new declaration", "Grouping")

	pinned := lanes("shop", "orders", func(d *Declaration) { d.Partitions = 24 })
	e.Declare([]Declaration{pinned}, epoch.Add(time.Minute))
	feed(e, sent{start: 10, end: 20}, sent{start: 70_000, end: 70_010, partition: 2})
	expect("with a late span from before the pin moved")
	feed(e, sent{start: 80_000, end: 80_010, partition: 3})
	expect("after the pin moved", "Grouping")
	e.Clear(pinned.Ref, epoch)
	expect("once cleared")
}

func TestAFloodShedsOnlyItsOwnKeys(t *testing.T) {
	e := New(Options{})
	e.budget = 1 << 20
	e.Declare([]Declaration{lanes("flood", "orders"), lanes("shop", "orders")}, epoch)
	feed(e, sent{})
	for i := range 30_000 {
		feed(e, sent{namespace: "flood", key: fmt.Sprint(i), start: i, end: i})
	}
	feed(e, sent{partition: 1})
	result := e.Result()
	flood, shop := result.Boundaries[0], result.Boundaries[1]
	if e.size > e.budget || flood.ShedKeys == 0 || flood.Spans+flood.Skipped[Shed] != 30_000 {
		t.Errorf("%d bytes, with %+v", e.size, flood.Coverage)
	}
	if shop.ShedKeys != 0 || len(shop.Witnesses) != 1 {
		t.Errorf("the quiet namespace has %+v", shop)
	}
	e.Add(ptrace.NewTraces(), epoch.Add(2*time.Hour))
	if share := e.Result().Boundaries[0].KeyShare; e.size != 0 || share != flood.KeyShare/2 {
		t.Errorf("after an idle hour, %d bytes and 1 key in %d", e.size, share)
	}
}
