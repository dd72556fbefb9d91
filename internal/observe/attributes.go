package observe

import (
	"cmp"
	"hash/maphash"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
)

const (
	// Unknown is the partition or offset of a span that gives none.
	Unknown = -1
	// nameLimit is that of the names in observedBy.
	nameLimit = 253
)

// hasher is a keyed hash. Its key never leaves memory, so neither does anything that would identify a user's key.
type hasher struct{ seed maphash.Seed }

// text hashes a string onto what came before. No hash is 0, which stands for none.
func (h hasher) text(before uint64, s string) uint64 {
	return h.number(before, maphash.String(h.seed, s))
}

func (h hasher) number(before, n uint64) uint64 {
	return maphash.Comparable(h.seed, [2]uint64{before, n}) | 1
}

// sender is the process that a resource describes.
type sender struct {
	namespace, service, name string
	// id is 0 when nothing tells this process from the service's others.
	id uint64
	// pod is 0 when not known.
	pod uint32
}

func (h hasher) sender(resource pcommon.Resource) sender {
	var s sender
	var pod, podUID, instance, container, host, pid string
	for name, value := range resource.Attributes().All() {
		switch name {
		case "k8s.namespace.name":
			s.namespace = clipped(value)
		case "service.name":
			s.service = clipped(value)
		case "k8s.pod.name":
			pod = clipped(value)
		case "k8s.pod.uid":
			podUID = clipped(value)
		case "service.instance.id":
			instance = clipped(value)
		case "container.id":
			container = clipped(value)
		case "host.name":
			host = clipped(value)
		case "process.pid":
			pid = clipped(value)
		}
	}
	s.name = cmp.Or(pod, instance, host, container)
	if s.name == "" {
		return s
	}
	for _, part := range []string{s.service, pod, instance, container, host, pid} {
		s.id = h.text(s.id, part)
	}
	if pod != "" {
		s.pod = uint32(h.text(h.text(0, pod), podUID))
	} else if instance == "" && pid != "" {
		s.name += ":" + pid
	}
	return s
}

func clipped(value pcommon.Value) string { return text.Clip(value.AsString(), nameLimit) }

// key is the hash of a key, or else why there is none.
type key struct {
	hash    uint64
	mangled bool
}

func (h hasher) key(before uint64, value pcommon.Value) key {
	// A header is a list.
	if value.Type() == pcommon.ValueTypeSlice && value.Slice().Len() <= 1 {
		if value.Slice().Len() == 0 {
			return key{}
		}
		value = value.Slice().At(0)
	}
	s := value.AsString()
	if s == "" {
		return key{}
	}
	// Each of these is what many different keys turn into.
	undecodable := strings.ContainsRune(s, utf8.RuneError)
	masked := strings.Trim(s, "*") == ""
	if undecodable || masked || s == "[object Object]" {
		return key{mangled: true}
	}
	return key{hash: h.text(before, s)}
}

func (h hasher) keyIn(attributes pcommon.Map, names []v1alpha1.AttributeName) key {
	var k key
	for _, name := range names {
		value, found := attributes.Get(string(name))
		if !found {
			return key{}
		}
		if k = h.key(k.hash, value); k.hash == 0 {
			break
		}
	}
	return k
}

// message is what a span says of the message that it is about.
type message struct {
	destination, group string
	key                key
	// id is a hash that is equal for two deliveries of one message, or 0.
	id        uint64
	offset    int64
	partition int32
	// destinationHash is 0 for none.
	destinationHash uint32
	operation       operation
	batch           bool
}

var noMessage = message{partition: Unknown, offset: Unknown}

type operation uint8

const (
	otherOperation operation = iota
	receive
	process
)

// message reads every spelling of the messaging conventions that is in use.
func (h hasher) message(span ptrace.Span) message {
	m := noMessage
	var id string
	var listener, typed bool
	var named operation
	for name, value := range span.Attributes().All() {
		switch name {
		case "messaging.operation.type", "messaging.operation":
			m.operation, typed = max(m.operation, operationNamed(value.Str())), true
		case "messaging.operation.name":
			named = operationNamed(value.Str())
		case "messaging.destination.name":
			m.destination = clipped(value)
		case "messaging.source.name", "messaging.destination":
			m.destination = cmp.Or(m.destination, clipped(value))
		case "messaging.consumer.group.name", "messaging.kafka.consumer.group", "messaging.kafka.consumer_group":
			m.group = clipped(value)
		case "messaging.destination.partition.id", "messaging.kafka.destination.partition", "messaging.kafka.source.partition",
			"messaging.kafka.partition":
			m.partition = int32(whole(value, math.MaxInt32))
		case "messaging.kafka.offset", "messaging.kafka.message.offset":
			m.offset = whole(value, math.MaxInt64)
		case "messaging.kafka.message.key", "messaging.gcp_pubsub.message.ordering_key", "messaging.kafka.message_key":
			m.key = h.key(0, value)
		case "messaging.batch.message_count":
			m.batch = whole(value, math.MaxInt64) > 1
		case "messaging.message.id":
			id = value.AsString()
		case "spring.kafka.listener.id":
			listener = true
		}
	}
	if !typed {
		m.operation = named
	}
	// Before Spring Kafka 4.0, Micrometer's span around the listener calls itself a receive.
	if listener && m.operation == receive {
		m.operation = process
	}
	if m.destination != "" {
		m.destinationHash = uint32(maphash.String(h.seed, m.destination)) | 1
	}
	place := uint64(m.destinationHash)<<32 | uint64(uint32(m.partition))
	switch {
	case m.batch:
		m.key, m.offset = key{}, Unknown
	case m.partition != Unknown && m.offset != Unknown:
		m.id = h.number(place, uint64(m.offset))
	case id != "":
		m.id = h.text(place, id)
	}
	return m
}

func operationNamed(name string) operation {
	switch strings.ToLower(name) {
	case "process":
		return process
	case "receive":
		return receive
	}
	return otherOperation
}

// whole reads a number from 0 to most, given as an integer or a string.
func whole(value pcommon.Value, most int64) int64 {
	n := value.Int()
	if value.Type() != pcommon.ValueTypeInt {
		var err error
		if n, err = strconv.ParseInt(value.AsString(), 10, 64); err != nil {
			return Unknown
		}
	}
	if n < 0 || n > most {
		return Unknown
	}
	return n
}

// The bits of a span's flags that say where its parent ran.
const (
	parentKnown  = 0x100
	parentRemote = 0x200
)

// outlastsHandler reports whether a process span is known to go on while its handler
// does not run. Such spans overlap in a correct consumer.
func outlastsHandler(scope string, span ptrace.Span) bool {
	switch {
	case scope == "@opentelemetry/instrumentation-kafkajs":
		// Only eachBatch links to the producer, and has a parent in the same process. That
		// parent says so too, but it may be lost.
		localParent := !span.ParentSpanID().IsEmpty() && span.Flags()&(parentKnown|parentRemote) == parentKnown
		return localParent || span.Links().Len() > 0
	case scope == "@opentelemetry/instrumentation-amqplib", scope == "opentelemetry.instrumentation.confluent_kafka":
		return true
	case strings.HasPrefix(scope, "io.opentelemetry.spring-kafka"):
		return failed(span)
	}
	return false
}

func failed(span ptrace.Span) bool { return span.Status().Code() == ptrace.StatusCodeError }
