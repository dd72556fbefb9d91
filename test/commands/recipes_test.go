package commands

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/check"
	"conseqa.dev/conseqa-operator/internal/source/files"
)

// mistake edits a recipe's real objects alone.
type mistake struct {
	old, replacement string
	// says is part of an obstacle's message, and line is part of the line that the obstacle points at.
	says, line string
}

const (
	// A finding on something that is left out points at the object.
	deploymentHead = "apiVersion: apps/v1"
	istioHead      = "apiVersion: networking.istio.io"
)

var (
	morePartitions = mistake{"{partitions: 12", "{partitions: 24", "keys have moved", "partitions: 24"}
	autoCommit     = mistake{"    enable.auto.commit=false", "    enable.auto.commit=true", "enable.auto.commit", "commit=true"}
)

// Which mistakes are the likeliest is model-labelled.
var mistakes = map[string][3]mistake{
	"kafka-consumer-group": {
		morePartitions,
		{"    enable.auto.commit=false\n", "", "its default is true", deploymentHead},
		{"    partitioner.ignore.keys=false", "    partitioner.ignore.keys=true", "partitioner.ignore.keys", "keys=true"},
	},
	"spring-listener": {
		morePartitions,
		{"      concurrency: 4", "      concurrency: 8", "above the declared limit of 4", "concurrency: 8"},
		{"# yours\n", "# yours\n        env: [{name: SPRING_KAFKA_RETRY_TOPIC_ENABLED, value: 'true'}]\n", "RETRY_TOPIC_ENABLED", "RETRY_TOPIC"},
	},
	"retry-topic": {
		{
			"{partitions: 12, replicas: 3}\n---\napiVersion: topology", "{partitions: 3, replicas: 3}\n---\napiVersion: topology",
			"asks for 12", "partitions: 3",
		},
		{"strategy=org.apache.kafka.clients.consumer.Range", "strategy=org.apache.kafka.clients.consumer.CooperativeSticky", "strategy", "Sticky"},
		autoCommit,
	},
	"two-topics": {
		morePartitions,
		{"strategy=org.apache.kafka.clients.consumer.Range", "strategy=org.apache.kafka.clients.consumer.CooperativeSticky", "KeyPlacement", "Sticky"},
		{"group.protocol=classic", "group.protocol=consumer", "KeyPlacement", "protocol=consumer"},
	},
	"shared-topic": {
		morePartitions,
		{"allowed-namespaces: recipe-orders", "allowed-namespaces: recipe-billing", "does not list recipe-orders", "namespace: recipe-platform"},
		autoCommit,
	},
	"sqs-fifo": {
		{"order-events.fifo\n  fifoQueue: \"true\"", "order-events", "standard queue", "spec:"},
		{"  visibilityTimeout:", "  redrivePolicy: '{\"maxReceiveCount\": 5}'\n  visibilityTimeout:", "redrivePolicy", "redrivePolicy"},
		{`value: "1"`, `value: "10"`, "above the declared limit of 1", `value: "10"`},
	},
	"jetstream": {
		{"  maxAckPending: 1", "  maxAckPending: 100", "maxAckPending: 100", "maxAckPending: 100"},
		{"  ackWait: 2m\n", "", "1ns", "spec:"},
		{"  maxDeliver: -1", "  maxDeliver: 5", "maxDeliver: 5", "maxDeliver: 5"},
	},
	"sharded-service": {
		{"--workers=1", "--workers=1, --threads=4", "the flag threads", "--threads=4"},
		{"httpHeaderName: x-order-id", "httpHeaderName: x-user", "x-user", "x-user"},
		{
			"[{destination: {host: orders}}]", "[{destination: {host: orders}, weight: 90}, {destination: {host: canary}, weight: 10}]",
			"by weight", istioHead,
		},
	},
	"rabbitmq": {
		{"    x-single-active-consumer: true\n", "", "x-single-active-consumer", "arguments:"},
		{"  type: classic", "  type: quorum", "reads as 20", "type: quorum"},
		{"prefetch=1", "prefetch=250", "above the declared limit of 1", "prefetch=250"},
	},
	"dapr": {
		{"  type: pubsub.kafka", "  type: pubsub.redis", ".spec.type", "pubsub.redis"},
		{"oldest}\n", "oldest}\n  - {name: consumeRetryEnabled, value: false}\n", "consumeRetryEnabled", "value: false"},
		{"  routes:", "  deadLetterTopic: poison\n  routes:", "deadLetterTopic", "poison"},
	},
	"knative-trigger": {
		{"delivery.order: ordered", "delivery.order: unordered", "order", "order: unordered"},
		{"  annotations:\n    kafka.eventing", "  labels:\n    kafka.eventing", "does not set", "apiVersion: eventing.knative.dev"},
		{"broker.class: Kafka", "broker.class: MTChannelBasedBroker", "class", "class: MTChannelBasedBroker"},
	},
	"pubsub": {
		{"  enableMessageOrdering: true\n", "", "its default is false", "apiVersion: pubsub.cnrm"},
		{"  ackDeadlineSeconds:", "  deadLetterPolicy: {deadLetterTopicRef: {name: poison}}\n  ackDeadlineSeconds:", "deadLetterPolicy", "poison"},
		{"ordering=true", "ordering=false", "enable-message-ordering", "ordering=false"},
	},
}

func checkText(t *testing.T, text string) *check.Result {
	t.Helper()
	input, err := files.Load([]string{files.Stdin}, strings.NewReader(text), "default")
	if err != nil {
		t.Fatal(err)
	}
	return check.Alone(input)
}

func TestRecipesCatchMistakes(t *testing.T) {
	paths, err := filepath.Glob("../../config/samples/recipes/*.yaml")
	if len(paths) != len(mistakes) {
		t.Fatalf("%d recipes, and mistakes for %d: %v", len(paths), len(mistakes), err)
	}
	for name, three := range mistakes {
		t.Run(name, func(t *testing.T) {
			recipe, err := os.ReadFile("../../config/samples/recipes/" + name + ".yaml")
			if err != nil {
				t.Fatal(err)
			}
			clean := checkText(t, string(recipe))
			if !clean.Passed() || clean.Warnings != nil {
				t.Fatal(clean.Failures, clean.Warnings)
			}
			for _, m := range three {
				m.check(t, string(recipe))
			}
		})
	}
}

func (m mistake) check(t *testing.T, recipe string) {
	t.Helper()
	before, _, found := strings.Cut(recipe, m.old)
	editedObject := before[max(strings.LastIndex(before, "\napiVersion: "), 0):]
	if !found || strings.HasPrefix(editedObject, "\napiVersion: "+v1alpha1.GroupVersion.Group) {
		t.Fatalf("%q is not in a real object", m.old)
	}
	edited := strings.Replace(recipe, m.old, m.replacement, 1)
	result, lines := checkText(t, edited), strings.Split(edited, "\n")
	var seen []string
	for _, failure := range result.Failures {
		for _, obstacle := range failure.Obstacles {
			place, isReal := result.LocateReal(obstacle)
			if !isReal {
				place, _ = result.Locate(obstacle.ObjectRef, obstacle.Field)
			}
			line := lines[place.Line-1]
			if strings.Contains(obstacle.Message, m.says) && strings.Contains(line, m.line) {
				return
			}
			seen = append(seen, line+" <- "+obstacle.Message)
		}
	}
	t.Errorf("%q for %q: want %q at %q, got:\n%s", m.replacement, m.old, m.says, m.line, strings.Join(seen, "\n"))
}

// A recipe's lanes are its broker's. With another broker no key is kept apart, whichever property is required.
func TestRecipesFallWithTheirBroker(t *testing.T) {
	for _, c := range []struct{ recipe, old, replacement string }{
		{"dapr", "  type: pubsub.kafka", "  type: pubsub.redis"},
		{"dapr", "  pubsubname: order-events", "  pubsubname: other"},
		{"dapr", "  topic: order-events", "  topic: other"},
		{"knative-trigger", "broker.class: Kafka", "broker.class: MTChannelBasedBroker"},
		{"knative-trigger", "  broker: order-events", "  broker: other"},
	} {
		recipe, err := os.ReadFile("../../config/samples/recipes/" + c.recipe + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		result := checkText(t, strings.NewReplacer(c.old, c.replacement, "property: Ordered", "property: Serialized").Replace(string(recipe)))
		if !slices.ContainsFunc(result.Failures, func(f check.Failure) bool { return strings.Contains(f.Summary, "(Serialized by order_id) is Refused") }) {
			t.Errorf("%s with %q: %v", c.recipe, c.replacement, result.Failures)
		}
	}
}
