package integration

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// The two halves of moving grouping and ordering from a Topic to a Subscription.
const (
	withoutTransport = "grouping: null, ordering: null"
	withTransport    = "grouping: {key: [order_id]}, ordering: WithinGroup"
)

func everyOrder[T any](steps []T) (orders [][]T) {
	if len(steps) == 0 {
		return [][]T{nil}
	}
	for i, last := range steps {
		for _, order := range everyOrder(slices.Concat(steps[:i], steps[i+1:])) {
			orders = append(orders, append(order, last))
		}
	}
	return orders
}

// requireNeverRed judges every version of the test's objects, given one object of
// each kind. It returns how many of those versions said Ready=False.
func requireNeverRed(t *testing.T, past history, oneOfEachKind ...v1alpha1.Object) (notReady int) {
	t.Helper()
	scripts := loadHealthScripts(t)
	for _, last := range oneOfEachKind {
		for _, version := range past.versions(t, last) {
			if got := scripts.judge(t, version); got.status == degraded {
				t.Errorf("%s %s/%s read %v", version.GetKind(), version.GetNamespace(), version.GetName(), got)
			}
			if saysNotReady(t, version) {
				notReady++
			}
		}
	}
	return notReady
}

func saysNotReady(t *testing.T, version *unstructured.Unstructured) bool {
	t.Helper()
	object, err := typed(version)
	must(t, err)
	status := object.CommonStatus()
	return status.Condition(v1alpha1.ConditionReady) != nil && !status.Ready()
}

// Each order has a namespace. All take a step together, and the operator gives its
// verdict on every state on the way, as it would under a slow sync.
func TestGitOpsAnyOrderIsNeverDegraded(t *testing.T) {
	withOwnOperator(t)
	// The promise is for a sync that ends within the period, however busy this machine is.
	startOperator(t, cluster, "--settle-period=1h")
	orders := everyOrder(v1alpha1.Kinds)
	shops := make([]map[v1alpha1.Kind]v1alpha1.Object, len(orders))
	for i := range shops {
		s := newShop(t)
		shops[i] = map[v1alpha1.Kind]v1alpha1.Object{
			v1alpha1.KindTopic: s.topic, v1alpha1.KindExecutionPool: s.pool, v1alpha1.KindSubscription: s.subscription, v1alpha1.KindRouter: s.router,
		}
	}
	change := map[v1alpha1.Kind]string{
		v1alpha1.KindTopic:         "{" + withoutTransport + "}",
		v1alpha1.KindExecutionPool: "{memberConcurrency: {limit: 4}}",
		v1alpha1.KindSubscription: "{" + withTransport + ", dispatch: {routing: null, " +
			"lanes: {assignment: ByGroupingKey, concurrency: {type: Bounded, limit: 1}}}}",
		v1alpha1.KindRouter: "{requirements: null}",
	}

	var stored []v1alpha1.Object
	for _, apply := range []func(v1alpha1.Object){
		func(object v1alpha1.Object) { create(t, object); stored = append(stored, object) },
		func(object v1alpha1.Object) { edit(t, object, change[object.Ref().Kind]) },
	} {
		past := startHistory(t)
		for step := range v1alpha1.Kinds {
			for i, order := range orders {
				apply(shops[i][order[step]])
			}
			awaitVerdicts(t, stored)
		}
		for _, object := range stored {
			if !object.CommonStatus().Ready() {
				t.Fatalf("%s did not end Ready", object.Ref())
			}
		}
		s := shops[0]
		if requireNeverRed(t, past, s[v1alpha1.KindTopic], s[v1alpha1.KindExecutionPool], s[v1alpha1.KindSubscription], s[v1alpha1.KindRouter]) == 0 {
			t.Error("no order passed through a failing state, so nothing was tested")
		}
	}
}

// One wave applies declarations and their real objects in no order that a user controls.
func TestGitOpsRealObjectsInAnyOrderAreNeverDegraded(t *testing.T) {
	withOwnOperator(t)
	startOperator(t, cluster, "--settle-period=1h")
	past := startHistory(t)

	// The wait gives the operator its say before the next step.
	declare := func(objects ...v1alpha1.Object) {
		create(t, objects...)
		for _, object := range objects {
			await(t, object, "")
		}
	}
	orders := everyOrder([]func(shop){
		func(s shop) { declare(s.topic, s.pool) },
		func(s shop) { declare(s.subscription, s.router) },
		func(s shop) { rollOut(t, s.createReal(t, fmt.Sprintf(workloadManifest, "Deployment"))) },
		func(s shop) {
			s.createReal(t, fmt.Sprintf(kafkaTopicManifest, "v1", 1))
			s.createReal(t, destinationRuleManifest)
			s.createReal(t, serviceManifest)
		},
	})
	var s shop
	for _, order := range orders {
		s = newRealizedShop(t)
		for _, step := range order {
			step(s)
		}
		s.awaitReady(t)
	}

	// A partition count changes in both objects, and either can be first.
	for i, order := range everyOrder([]func(count int){
		func(count int) { edit(t, s.topic, fmt.Sprintf("{realizedBy: {partitions: %d}}", count)) },
		func(count int) {
			kubectl(t, "patch", "kafkatopic/events", "-n", s.namespace, "--type=merge", fmt.Sprintf(`--patch={"spec": {"partitions": %d}}`, count))
		},
	}) {
		order[0](i + 2)
		await(t, s.topic, "Ready=False")
		order[1](i + 2)
		await(t, s.topic, "Ready=True")
		s.awaitReady(t)
	}
	requireNeverRed(t, past, s.topic, s.pool, s.subscription, s.router)
}

// newRealizedShop is newShop, naming real objects that are yet to be created too.
func newRealizedShop(t *testing.T) shop {
	t.Helper()
	s := newShop(t)
	for object, spec := range map[v1alpha1.Object]string{
		s.topic:  realizedByKafkaTopic,
		s.pool:   "{realizedBy: {apiGroup: apps, kind: Deployment, name: worker, concurrencyEnv: {container: app, name: THREADS}}}",
		s.router: "{realizedBy: {apiGroup: networking.istio.io, kind: DestinationRule, name: api, header: x-account-id}}",
	} {
		must(t, yaml.UnmarshalStrict([]byte("spec: "+spec), object))
	}
	return s
}

// awaitVerdicts waits until each object is as Ready as check says that it is.
func awaitVerdicts(t *testing.T, objects []v1alpha1.Object) {
	t.Helper()
	for i, checked := range checkOffline(t, objects) {
		ready := checked.CommonStatus().Condition(v1alpha1.ConditionReady)
		await(t, objects[i], fmt.Sprintf("Ready=%s:%s", ready.Status, ready.Reason))
	}
}

// No version says Ready=False, so the steps may be any time apart.
func TestGitOpsMoveBetweenScopes(t *testing.T) {
	withSharedOperator(t)
	s := readyShop(t)
	second := s.subscription.DeepCopy()
	second.Name, second.Spec.Boundary = "second", nil
	create(t, second)
	await(t, second, "Ready=True")
	subscribers := []*v1alpha1.Subscription{s.subscription, second}
	past := startHistory(t)

	from := s.topic
	for _, move := range []struct {
		name       string
		topic      v1alpha1.Transport
		subscriber string
	}{
		{"per-subscription", v1alpha1.Transport{}, withTransport},
		{"per-topic", *s.topic.Spec.Transport.DeepCopy(), withoutTransport},
	} {
		to := from.DeepCopy()
		to.Name, to.Spec.Transport = move.name, move.topic
		create(t, to)
		await(t, to, "Ready=True")
		for _, subscriber := range subscribers {
			edit(t, subscriber, "{topicRef: {name: "+to.Name+"}, "+move.subscriber+"}")
			await(t, subscriber, "Ready=True per-order=Proven")
		}
		awaitDependents(t, from, &from.Status, 0, 0)
		remove(t, from)
		awaitDependents(t, to, &to.Status, 2, 0)
		from = to
	}
	if notReady := requireNeverRed(t, past, from, s.pool, s.subscription, s.router); notReady > 0 {
		t.Errorf("%d versions were not Ready", notReady)
	}

	// The same move in place goes red for a subscriber that is late.
	edit(t, from, "{"+withoutTransport+"}")
	await(t, second, stalled+" Accepted=False:RoutingWithoutGrouping")
}
