package draft

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/config/samples/recipes"
)

const kafkaRecipe = "kafka-consumer-group"

// complete is for the Deployment w.
func complete(findings *Findings, recipe, topic string) string {
	word := Word{Target: Target{GroupKind: deploymentKind, Name: "w"}, Recipe: recipe, Key: []string{"id"}, Topic: topic}
	return string(must(findings.Complete(word, "")))
}

func withoutDeclarations(manifests string) string {
	isOurs := func(document string) bool {
		return strings.Contains(document, "apiVersion: "+v1alpha1.GroupVersion.String())
	}
	return strings.Join(slices.DeleteFunc(strings.Split(manifests, "\n---\n"), isOurs), "\n---\n")
}

// A recipe must prove as much on a workload that sets nothing as on its own, and write the same after a plain draft.
func TestEveryRecipeProves(t *testing.T) {
	for _, r := range must(allRecipes()) {
		own := withoutDeclarations(string(must(recipes.Files.ReadFile(r.name + ".yaml"))))
		ownWorkload, _ := r.pool.object.RealizedBy()
		for _, c := range []struct{ name, workload, input string }{
			{"sets nothing", "w", deployment("w", env())},
			{"names a group", "w", deployment("w", env("CONSUMER_GROUP", "g", "JAVA_OPTS", "-Denable.auto.commit=false"))},
			{"its own", ownWorkload.Name, own},
		} {
			t.Run(r.name+"/"+c.name, func(t *testing.T) {
				word := Word{Target: Target{GroupKind: deploymentKind, Name: c.workload}, Recipe: r.name, Key: []string{"order_id", "a: #b"}}
				written := string(must(find(c.input).Complete(word, "")))
				proofs := readyBoundaries(t, c.input, written)[0].BoundaryStatus().Proofs
				if want := len(r.boundary.object.(v1alpha1.Boundary).Required()); len(proofs) != want {
					t.Errorf("%d proofs, want %d", len(proofs), want)
				}
				if binding := "kind: Deployment, name: " + c.workload + "}"; !strings.Contains(written, binding) {
					t.Errorf("it lacks %q:\n%s", binding, written)
				}
				drafted := find(c.input, string(must(find(c.input).Write(""))))
				if diff := cmp.Diff(written, string(must(drafted.Complete(word, "")))); diff != "" {
					t.Errorf("after a plain draft (-want +got):\n%s", diff)
				}
			})
		}
	}
}

func TestRecipeHearsWhatTheWorkloadSets(t *testing.T) {
	for _, c := range []struct {
		recipe, container string
		ready             bool
	}{
		{"kafka-consumer-group", "args: [--auto-offset-reset=earliest, --no-enable-auto-commit]", true},
		{"kafka-consumer-group", "args: [--auto-offset-reset=latest]", false},
		{"kafka-consumer-group", env("JAVA_OPTS", "-Denable.auto.commit=false"), true},
		{"kafka-consumer-group", env("JAVA_OPTS", "-Denable.auto.commit=true"), false},
		{"rabbitmq", env("JAVA_OPTS", "-Dspring.rabbitmq.listener.simple.prefetch=1"), true},
		{"rabbitmq", env("JAVA_OPTS", "-Dspring.rabbitmq.listener.simple.prefetch=9"), false},
		{"spring-listener", env("SPRING_KAFKA_LISTENER_CONCURRENCY", "8"), true},
		// check cannot see a pod's label, so a setting bound to one would be contradicted.
		{"kafka-consumer-group", `env: [{name: CONSUMER_GROUP, value: g},
          {name: TOPIC, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}]`, true},
		{"sharded-service", "args: [-w4]", false},
	} {
		workload := deployment("w", c.container)
		if _, faults := verdicts(workload, complete(find(workload), c.recipe, "")); (faults == nil) != c.ready {
			t.Errorf("%s with %s: want Ready to be %t, and the faults are %q", c.recipe, c.container, c.ready, faults)
		}
	}
}

func TestRecipeCompletesWhatIsDeclared(t *testing.T) {
	idle, member := deployment("w", env()), deployment("w", env("CONSUMER_GROUP", "g"))
	reader := deployment("w", env("CONSUMER_GROUP", "g", "TOPIC", "orders"))
	kafkaTopic := object("kafka.strimzi.io/v1", "KafkaTopic", "orders", "spec: {partitions: 3}")
	drafted := func(input ...string) []string { return append(input, string(must(find(input...).Write("")))) }
	pool := func(facts string) string {
		return ours("ExecutionPool", "workers", "{"+facts+", realizedBy: {apiGroup: apps, kind: Deployment, name: w}}")
	}
	subscription := func(topicRef, rest string) string {
		return ours("Subscription", "handle, labels: {team: a}", "{topicRef: {"+topicRef+"}, dispatch: {poolRef: {name: workers}}, "+rest+"}")
	}
	open := pool("memberConcurrency: {type: Unspecified}, handover: None")
	for name, c := range map[string]struct {
		input []string
		topic string
		// written names the objects, and says are in them or in the warnings.
		written string
		says    []string
	}{
		"written by hand": {
			[]string{reader, ours("Topic", "events", "{messages: [A]}"), open, subscription("name: events", "observedBy: {service: s, span: x}")}, "",
			"events workers handle", []string{"messages: [A]", "labels: {team: a}", "span: x", "handover: Broker", "delivery: AtLeastOnce"},
		},
		"answers outrank the recipe": {
			[]string{
				reader, ours("Topic", "events", "{grouping: {key: [other]}}"), pool("memberConcurrency: {type: Bounded, limit: 4}, handover: None"),
				subscription("name: events", "requirements: [{name: mine, property: Retried}], settings: [{fact: Delivery, name: acks, equals: late}]"),
			}, "",
			"workers handle", []string{"limit: 4", "keeps its own spec.memberConcurrency", "handover: None", "name: mine", "name: acks", "another key"},
		},
		"a Topic out of sight": {
			[]string{reader, open, subscription("name: events, namespace: hub", "")}, "", "workers handle", []string{"{name: events, namespace: hub}"},
		},
		"another namespace's Topic": {
			[]string{reader, ours("Topic", "events, namespace: hub", "{allowedNamespaces: [shop]}"), open, subscription("name: events, namespace: hub", "")},
			"", "workers handle", []string{"ask its owner"},
		},
		"a stand-in is named":    {drafted(member), "orders", "w-input w w", []string{"drafted-from: topic orders"}},
		"a stand-in is replaced": {drafted(member, kafkaTopic), "orders", "orders w w", []string{"topicRef: {name: orders}", "delete Topic shop/w-input"}},
		"twice":                  {[]string{idle, complete(find(idle), kafkaRecipe, "a")}, "a", "w w", []string{"topicRef: {name: a}"}},
		"a second topic":         {[]string{idle, complete(find(idle), kafkaRecipe, "a")}, "b", "b w w-2", []string{"poolRef: {name: w}"}},
	} {
		t.Run(name, func(t *testing.T) {
			findings := find(c.input...)
			written := complete(findings, kafkaRecipe, c.topic)
			var names []string
			for _, declaration := range load(written).Objects {
				names = append(names, declaration.GetName())
			}
			if got := strings.Join(names, " "); got != c.written {
				t.Errorf("it writes %s, want %s", got, c.written)
			}
			said := written + strings.Join(findings.Warnings, "\n")
			for _, want := range c.says {
				if !strings.Contains(said, want) {
					t.Errorf("it lacks %q:\n%s", want, said)
				}
			}
		})
	}
}

func TestRecipeBindsWhatProducersSet(t *testing.T) {
	const idempotence = "KAFKA_ENABLE_IDEMPOTENCE"
	reader := deployment("w", env("CONSUMER_GROUP", "g", "TOPIC", "orders"))
	for name, c := range map[string]struct {
		other        string
		bound, ready bool
	}{
		"a producer":                  {env("TOPIC", "orders", idempotence, "true"), true, true},
		"one that reorders":           {env("TOPIC", "orders", idempotence, "false"), true, false},
		"one that also consumes":      {env("CONSUMER_GROUP", "h", "TARGET_TOPIC", "orders", idempotence, "false"), true, false},
		"one that leaves it to code":  {env("TOPIC", "orders"), false, true},
		"a producer of another topic": {env("TOPIC", "bills", idempotence, "false"), false, true},
		"one that names no topic":     {env(idempotence, "false"), false, true},
		"another consumer":            {env("CONSUMER_GROUP", "h", "TOPIC", "orders", idempotence, "false"), false, true},
	} {
		t.Run(name, func(t *testing.T) {
			other := deployment("p", c.other)
			findings := find(reader, other)
			written := complete(findings, kafkaRecipe, "")
			bound := strings.Contains(written, "objectRef: {apiGroup: apps, kind: Deployment, name: p}")
			warned := strings.Contains(strings.Join(findings.Warnings, ""), "enable.idempotence")
			if bound != c.bound || warned == c.bound {
				t.Errorf("bound is %t and warned is %t:\n%s", bound, warned, written)
			}
			if _, faults := verdicts(reader, other, written); (faults == nil) != c.ready {
				t.Errorf("want Ready to be %t, and the faults are %q", c.ready, faults)
			}
		})
	}
}

// An application that subscribes in its code shows only the Component.
func TestDaprRecipeHearsTheOnlyComponent(t *testing.T) {
	const workload = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: w}
spec:
  template:
    metadata: {annotations: {dapr.io/app-id: w, dapr.io/app-port: "80"}}
    spec: {containers: [{name: app}]}
---
apiVersion: dapr.io/v1alpha1
kind: Component
metadata: {name: bus}
spec: {type: TYPE, metadata: [{name: initialOffset, value: oldest}]}`
	for componentType, ready := range map[string]bool{"pubsub.kafka": true, "pubsub.redis": false} {
		manifests := strings.Replace(workload, "TYPE", componentType, 1)
		if unclear := find(manifests).Unclear(); len(unclear) != 1 {
			t.Errorf("with %s, these may consume: %v", componentType, unclear)
		}
		if _, faults := verdicts(manifests, complete(find(manifests), "dapr", "orders")); (faults == nil) != ready {
			t.Errorf("with %s, want Ready to be %t, and the faults are %q", componentType, ready, faults)
		}
	}
}
