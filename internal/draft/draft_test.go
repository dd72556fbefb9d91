package draft

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/source/files"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(documents ...string) *files.Input {
	return must(files.Load([]string{files.Stdin}, strings.NewReader(strings.Join(documents, "\n---\n")), "shop"))
}

func find(documents ...string) *Findings { return Find(must(FromFiles(load(documents...)))) }

func object(apiVersion, kind, name, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s", apiVersion, kind, name, rest)
}

// deployment has pods with the label app: NAME, up to its first hyphen.
func deployment(name, container string) string {
	app, _, _ := strings.Cut(name, "-")
	return object("apps/v1", "Deployment", name, fmt.Sprintf(`spec: {template: {metadata: {labels: {app: %s}, annotations: {dapr.io/app-id: %[1]s}},
  spec: {containers: [{name: app, %s}], volumes: [{name: config, configMap: {name: config}}]}}}`, app, container))
}

func env(pairs ...string) string {
	var entries []string
	for pair := range slices.Chunk(pairs, 2) {
		entries = append(entries, fmt.Sprintf("{name: %q, value: %q}", pair[0], pair[1]))
	}
	return "env: [" + strings.Join(entries, ", ") + "]"
}

func service(name string) string {
	return object("v1", "Service", name, "spec: {selector: {app: "+name+"}, ports: [{name: http, port: 80}]}")
}

func scaler(trigger string) string {
	return object("keda.sh/v1alpha1", "ScaledObject", "scaler", "spec: {scaleTargetRef: {name: w}, triggers: ["+trigger+"]}")
}

func ours(kind, name, spec string) string {
	return object(v1alpha1.GroupVersion.String(), kind, name, "spec: "+spec)
}

// Each case's draft must also be accepted, guarantee nothing, and leave nothing to draft.
func TestFind(t *testing.T) {
	idle, reader := deployment("w", env()), env("KAFKA_GROUP_ID", "g", "TOPIC", "orders", "OTEL_SERVICE_NAME", "w")
	declared := []string{
		ours("Topic", "order-events", "{}"),
		ours("ExecutionPool", "workers",
			"{memberConcurrency: {type: Unbounded}, handover: Broker, realizedBy: {apiGroup: apps, kind: Deployment, name: w}}"),
		ours("Subscription", "handle",
			"{topicRef: {name: order-events}, dispatch: {poolRef: {name: workers}}, observedBy: {service: w, destination: orders}}"),
	}
	rule := func(hash string) string {
		return object("networking.istio.io/v1", "DestinationRule", "r",
			"spec: {host: w.shop.svc.cluster.local, trafficPolicy: {loadBalancer: {consistentHash: {"+hash+"}}}}")
	}
	for name, c := range map[string]struct{ input, want []string }{
		"variables": {[]string{deployment("w", reader)}, []string{"Deployment/w topic orders group g"}},
		"flags": {
			[]string{deployment("w", "args: [--followed-consumer-group=other, --consumer-group, g, --dlq-topic=dead]")},
			[]string{"Deployment/w group g"},
		},
		"a shell's script": {
			[]string{deployment("w", `command: [sh, -c, "run --topics a,b --group g"]`)},
			[]string{"Deployment/w topic a group g", "Deployment/w topic b group g"},
		},
		"a mounted file": {[]string{
			deployment("w", "volumeMounts: [{name: config, mountPath: /c}]"),
			object("v1", "ConfigMap", "config", `data: {application.yaml: "spring: {kafka: {consumer: {group-id: g}}}"}`),
		}, []string{"Deployment/w group g"}},
		"a group in a Secret": {
			[]string{deployment("w", "env: [{name: CONSUMER_GROUP, valueFrom: {secretKeyRef: {name: s, key: k}}}]")}, []string{"Deployment/w"},
		},
		"topics that go either way": {
			[]string{deployment("w", env("CONSUMER_GROUP", "g", "ORDERS_TOPIC", "a", "BILLS_TOPIC", "b"))}, []string{"Deployment/w group g"},
		},
		"topics whose names collide, or read as booleans": {
			[]string{deployment("w", env("CONSUMER_GROUP", "g", "TOPICS", "a_b,A-B,no,1e3"))},
			[]string{"Deployment/w topic 1e3 group g", "Deployment/w topic A-B group g", "Deployment/w topic a_b group g", "Deployment/w topic no group g"},
		},
		"a producer":   {[]string{deployment("w", env("KAFKA_BROKERS", "k", "TOPIC", "orders", "GROUP_ID", "1000"))}, nil},
		"other groups": {[]string{deployment("w", env("KAFKA_BROKERS", "k", "SECURITY_GROUP_ID", "sg-1", "LOG_GROUP", "x"))}, nil},
		"a web server that shares its worker's ConfigMap": {[]string{
			deployment("w", "envFrom: [{configMapRef: {name: config}}]"), deployment("web", "envFrom: [{configMapRef: {name: config}}]"),
			service("web"), object("v1", "ConfigMap", "config", "data: {CONSUMER_GROUP: g}"),
		}, []string{"Deployment/w group g"}},
		"KEDA and settings agree": {
			[]string{deployment("w", reader), scaler("{type: kafka, metadata: {topic: orders, consumerGroup: g, lagThreshold: 5}}")},
			[]string{"Deployment/w topic orders group g"},
		},
		"KEDA follows a variable": {
			[]string{deployment("w", env("Q", "https://sqs.example/1/orders.fifo")), scaler("{type: aws-sqs-queue, metadata: {queueURLFromEnv: Q}}")},
			[]string{"Deployment/w topic orders.fifo"},
		},
		"KEDA without its workload": {[]string{scaler("{type: rabbitmq, metadata: {queueName: q}}")}, []string{"Deployment/w topic q"}},
		"KEDA on load":              {[]string{idle, scaler("{type: prometheus}, {type: cpu}")}, nil},
		"a JetStream Consumer joins its reader": {[]string{
			deployment("w", env("NATS_DURABLE", "d")), object("jetstream.nats.io/v1beta2", "Consumer", "c", "spec: {streamName: ORDERS, durableName: d}"),
		}, []string{"Deployment/w topic ORDERS group d"}},
		"two Triggers": {[]string{
			idle, service("w"),
			object("eventing.knative.dev/v1", "Trigger", "a", "spec: {subscriber: {uri: 'http://w.shop.svc/x'}}"),
			object("eventing.knative.dev/v1", "Trigger", "b", "spec: {subscriber: {ref: {kind: Service, name: w}}}"),
		}, []string{"Deployment/w topic default", "Deployment/w topic default"}},
		"a source that feeds a Broker": {
			[]string{object("sources.knative.dev/v1", "KafkaSource", "s", "spec: {topics: [a], sink: {ref: {kind: Broker, name: b}}}")}, nil,
		},
		"Dapr": {
			[]string{idle, deployment("web", env()), object("dapr.io/v2alpha1", "Subscription", "s", "spec: {topic: orders}\nscopes: [w]")},
			[]string{"Deployment/w topic orders"},
		},
		"a hashed header": {[]string{idle, service("w"), rule("httpHeaderName: x-id")}, []string{"Deployment/w"}},
		"sticky sessions": {[]string{idle, service("w"), rule("httpCookie: {name: s, ttl: 0s}")}, nil},
		"a canary": {
			append([]string{deployment("w", reader), deployment("w-canary", reader)}, declared...),
			[]string{"Deployment/w-canary topic orders group g"},
		},
		"a second topic of a declared workload": {
			append([]string{deployment("w", env("CONSUMER_GROUP", "g", "TOPICS", "bills,order-events"))}, declared...),
			[]string{"Deployment/w topic bills group g"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			findings := find(c.input...)
			var got []string
			for _, consumer := range findings.Undeclared() {
				got = append(got, consumer.id())
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("undeclared (-want +got):\n%s", diff)
			}
			both := append(slices.Clone(c.input), string(must(findings.Write(""))))
			for _, boundary := range readyBoundaries(t, both...) {
				if guarantees := boundary.BoundaryStatus().Guarantees; len(guarantees) > 0 {
					t.Errorf("%s guarantees %v", boundary.Ref(), guarantees)
				}
			}
			if again := must(find(both...).Write("")); len(again) > 0 {
				t.Errorf("a second draft has:\n%s", again)
			}
		})
	}
}

func readyBoundaries(t *testing.T, documents ...string) []v1alpha1.Boundary {
	t.Helper()
	boundaries, faults := verdicts(documents...)
	for _, fault := range faults {
		t.Error(fault)
	}
	return boundaries
}

func verdicts(documents ...string) (boundaries []v1alpha1.Boundary, faults []string) {
	input := load(documents...)
	verifier := input.Verifier()
	for _, declaration := range input.Objects {
		verified := verifier.Verify(declaration.Ref())
		for _, condition := range verified.CommonStatus().Conditions {
			if condition.Type == "Ready" && condition.Status != "True" {
				faults = append(faults, fmt.Sprintf("%s is not Ready: %s", declaration.Ref(), condition.Message))
			}
		}
		if boundary, is := verified.(v1alpha1.Boundary); is {
			boundaries = append(boundaries, boundary)
		}
	}
	return boundaries, faults
}

func TestLabelsAreTheWorkloads(t *testing.T) {
	labelled := strings.Replace(deployment("w", env("CONSUMER_GROUP", "g")), "{name: w}", "{name: w, labels: {team: billing}}", 1)
	if got := find(labelled).Consumers[0].Labels().String(); got != "team=billing" {
		t.Errorf("the labels are %q", got)
	}
}

func TestNoCredentialIsCopied(t *testing.T) {
	for _, value := range []string{
		"amqp://user:hunter2@host/hunter2", "https://host/q?sig=hunter2", "Endpoint=sb://x;Key=hunter2", "hunter2AAAABBBBCCCCDDDD",
		"hunter2\nkind: Secret", "user:hunter2",
	} {
		settings := env("CONSUMER_GROUP", value, "TOPIC", value, "OTEL_SERVICE_NAME", value, "KAFKA_PASSWORD", "hunter2")
		written := must(find(deployment("w", settings)).Write(""))
		if len(written) == 0 || strings.Contains(string(written), "hunter2") {
			t.Errorf("the draft for %q is:\n%s", value, written)
		}
	}
}

func TestServiceNameFromThePodsOwnFields(t *testing.T) {
	from := func(name, path string) string {
		return fmt.Sprintf("{name: %s, valueFrom: {fieldRef: {fieldPath: %q}}}", name, path)
	}
	for variables, want := range map[string]string{
		from("OTEL_SERVICE_NAME", "metadata.labels['app']"):                 "orders",
		from("OTEL_SERVICE_NAME", "metadata.annotations['dapr.io/app-id']"): "orders",
		from("OTEL_SERVICE_NAME", "metadata.labels['unset']"):               "",
		from("OTEL_SERVICE_NAME", "metadata.name"):                          "",

		from("APP", "metadata.labels['app']") + ", {name: OTEL_RESOURCE_ATTRIBUTES, value: 'a=b,service.name=$(APP)-x'}": "orders-x",
	} {
		workload := deployment("orders-worker", "env: [{name: CONSUMER_GROUP, value: g}, {name: TOPIC, value: t}, "+variables+"]")
		got := ""
		if by := find(workload).Consumers[0].observedBy(); by != nil {
			got = by.Service
		}
		if got != want {
			t.Errorf("with %s the service is %q, want %q", variables, got, want)
		}
	}
}
