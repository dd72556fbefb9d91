package observe

import (
	"cmp"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"
)

// surveyLimit is the most consumers that a survey follows.
const surveyLimit = 1000

// Add takes spans in any order. now is when they arrived. It keeps no reference to the traces.
func (e *Engine) Add(traces ptrace.Traces, now time.Time) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.sweep(now)
	for _, resource := range traces.ResourceSpans().All() {
		from := e.hasher.sender(resource.Resource())
		from.namespace = cmp.Or(from.namespace, e.options.DefaultNamespace)
		e.sources.note(Source{Namespace: from.namespace, Service: from.service})
		s := e.services[serviceName{from.namespace, from.service}]
		for _, scope := range resource.ScopeSpans().All() {
			e.totals.Spans += scope.Spans().Len()
			if from.namespace == "" && !e.options.Survey {
				e.totals.NoNamespace += scope.Spans().Len()
			}
			e.addScope(s, &from, scope, now)
		}
	}
	// These come last, since a child is sent before its parent.
	for i := range e.handlerSpans {
		h := &e.handlerSpans[i]
		e.place(e.lineages[h.sender.namespace], h, now)
	}
	clear(e.handlerSpans)
	e.handlerSpans = e.handlerSpans[:0]
}

type instrumentation struct {
	name string
	hash uint32
}

// addScope takes the spans of one instrumentation. s is nil if no declaration names the service.
func (e *Engine) addScope(s *service, from *sender, scope ptrace.ScopeSpans, now time.Time) {
	by := instrumentation{name: scope.Scope().Name()}
	by.hash = uint32(e.hasher.text(0, by.name))
	for _, span := range scope.Spans().All() {
		m := e.hasher.message(span)
		if m.operation != otherOperation {
			source := Source{from.namespace, from.service, m.destination, m.group}
			e.sources.note(source)
			if e.options.Survey {
				e.addMessagingSpan(e.surveyed(source, now), from, by, span, &m, now)
			} else if s != nil {
				e.addMessagingSpan(s.byProcessSpan, from, by, span, &m, now)
			}
		}
		if s != nil && len(s.bySpan) > 0 {
			e.addNamedSpan(s, from, by, span, &m, now)
		}
	}
}

// addMessagingSpan takes a process span for an invocation, if it covers one handler and no more.
func (e *Engine) addMessagingSpan(boundaries []*boundary, from *sender, by instrumentation, span ptrace.Span, m *message, now time.Time) {
	for _, b := range boundaries {
		switch {
		case !b.picks(m):
		case m.operation == receive:
			b.coverage.Skipped[ReceiveOnly]++
		case m.batch || outlastsHandler(by.name, span):
			b.coverage.Skipped[TooLong]++
		default:
			h := handlerSpan{b, from, runOf(span, by.hash), e.hasher.keyIn(span.Attributes(), b.KeyAttributes)}
			// Process spans under one poll may each last for the whole batch.
			h.run.parentIsDelivery = !h.run.parent.IsEmpty() && span.Flags()&parentRemote == 0
			e.offer(&h, m, now)
		}
	}
}

// addNamedSpan takes a span of a service whose handlers have spans of their own.
func (e *Engine) addNamedSpan(s *service, from *sender, by instrumentation, span ptrace.Span, m *message, now time.Time) {
	// A call that goes out is no handler, though it may have the name of the one that it reaches.
	outgoing := span.Kind() == ptrace.SpanKindClient || span.Kind() == ptrace.SpanKindProducer
	if outgoing && m.operation == otherOperation {
		return
	}
	e.remember(e.lineages[from.namespace], from, span, m, now)
	if m.operation != otherOperation {
		// Naming an instrumentation's span does not make it cover the handler.
		e.addMessagingSpan(s.bySpan[span.Name()], from, by, span, m, now)
		return
	}
	for _, b := range s.bySpan[span.Name()] {
		h := handlerSpan{b, from, runOf(span, by.hash), e.hasher.keyIn(span.Attributes(), b.KeyAttributes)}
		if m.destination != "" {
			e.offer(&h, m, now)
		} else {
			e.handlerSpans = append(e.handlerSpans, h)
		}
	}
}

// offer has a boundary judge a span, if it is surely one of its invocations.
func (e *Engine) offer(h *handlerSpan, m *message, now time.Time) {
	b := h.boundary
	if !b.picks(m) {
		return
	}
	for _, rival := range b.rivals {
		if rival != b && rival.picks(m) {
			b.coverage.Skipped[Ambiguous]++
			return
		}
	}
	if !h.run.wellFormed() {
		b.coverage.Skipped[Malformed]++
		return
	}
	if h.sender.id == 0 {
		b.coverage.Skipped[NoMember]++
		return
	}
	if !b.admit(h.sender, now) {
		b.coverage.Skipped[Shed]++
		return
	}
	if len(b.KeyAttributes) == 0 {
		h.key = m.key
	}
	h.run.member, h.run.pod, h.run.boundary = h.sender.id, h.sender.pod, b.serial
	b.judge(e.hasher, &h.run, m, h.key, now)
	e.makeRoom()
}

// surveyed returns the boundary that stands for a consumer, or none if there are too many.
func (e *Engine) surveyed(source Source, now time.Time) []*boundary {
	if known := e.surveys[source]; known != nil || len(e.surveys) == surveyLimit {
		return known
	}
	b := e.newBoundary(supposed(source), now)
	b.pool = e.newPool()
	b.pool.sharers = map[uint32]*boundary{b.serial: b}
	e.boundaries[b.Ref], e.pools[b.Ref] = b, b.pool
	e.surveys[source] = []*boundary{b}
	return e.surveys[source]
}
