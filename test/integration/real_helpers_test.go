package integration

import (
	"fmt"
	"os"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/test/harness"
)

const (
	contradicted = "Ready=False:FactContradicted Conformant=False:FactContradicted"
	confirmed    = "Ready=True Conformant=True:FactsConfirmed"

	workloadManifest = `
apiVersion: apps/v1
kind: %s
metadata: {name: worker}
spec:
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}}
    spec: {containers: [{name: app, image: worker, env: [{name: THREADS, value: "1"}]}]}`
	autoscalerManifest = `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: scaler}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: worker}, maxReplicas: %d}`
	kafkaTopicManifest = `
apiVersion: kafka.strimzi.io/%s
kind: KafkaTopic
metadata: {name: events}
spec: {partitions: %d}`
	destinationRuleManifest = `
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: api}
spec: {host: api, trafficPolicy: {loadBalancer: {consistentHash: {httpHeaderName: x-account-id}}}}`
	serviceManifest = "apiVersion: v1\nkind: Service\nmetadata: {name: api}\nspec: {selector: {app: worker}, ports: [{name: http, port: 80}]}"

	realizedByKafkaTopic = "{realizedBy: {apiGroup: kafka.strimzi.io, kind: KafkaTopic, name: events, partitions: 1}}"
)

func kafkaTopicCRD() *apiextensionsv1.CustomResourceDefinition {
	return harness.RealCRD("kafka.strimzi.io", "KafkaTopic", "kafkatopics", "v1", "v1beta2")
}

func queueCRD() *apiextensionsv1.CustomResourceDefinition {
	return harness.RealCRD("sqs.services.k8s.aws", "Queue", "queues", "v1alpha1")
}

// realCRDs are in the shared cluster from the start. A test that takes one away puts it back.
func realCRDs() []*apiextensionsv1.CustomResourceDefinition {
	return []*apiextensionsv1.CustomResourceDefinition{
		kafkaTopicCRD(), queueCRD(),
		harness.RealCRD("jetstream.nats.io", "Consumer", "consumers", "v1beta2"),
		harness.RealCRD("serving.knative.dev", "Service", "services", "v1"),
		harness.RealCRD("networking.istio.io", "DestinationRule", "destinationrules", "v1"),
		harness.RealCRD("networking.istio.io", "VirtualService", "virtualservices", "v1"),
	}
}

// installRealCRDs creates or updates them, and waits until they are served.
func installRealCRDs(definitions ...*apiextensionsv1.CustomResourceDefinition) error {
	_, err := envtest.InstallCRDs(cluster.Config, envtest.CRDInstallOptions{CRDs: definitions, MaxTime: patience})
	return err
}

// loadWithReal is load, followed by the file's objects of other groups.
func loadWithReal(t *testing.T, path string) (objects []client.Object) {
	t.Helper()
	for _, object := range load(t, path) {
		objects = append(objects, object)
	}
	text, err := os.ReadFile(path)
	must(t, err)
	for _, object := range decodeAll(t, string(text)) {
		if object.GroupVersionKind().Group != v1alpha1.GroupVersion.Group {
			objects = append(objects, object)
		}
	}
	return objects
}

func (s shop) manifest(t *testing.T, text string) *unstructured.Unstructured {
	object := decodeAll(t, text)[0]
	object.SetNamespace(s.namespace)
	return object
}

func (s shop) createReal(t *testing.T, manifest string) *unstructured.Unstructured {
	t.Helper()
	object := s.manifest(t, manifest)
	must(t, cluster.Client.Create(t.Context(), object))
	return object
}

// report writes a status, as the object's own controller would.
func report(t *testing.T, object client.Object, fields string) {
	t.Helper()
	must(t, cluster.Client.Status().Patch(t.Context(), object, mergePatch(t, "status: {"+fields+"}")))
}

func rollOut(t *testing.T, workload client.Object) {
	t.Helper()
	report(t, workload, fmt.Sprintf("observedGeneration: %d, replicas: 1, updatedReplicas: 1", workload.GetGeneration()))
}

// nameWorkload rests both of the pool's facts on a workload, which need not exist.
func (s shop) nameWorkload(t *testing.T, kind string) {
	t.Helper()
	edit(t, s.pool, "{handover: Workload, realizedBy: {apiGroup: apps, kind: "+kind+", name: worker, concurrencyEnv: {container: app, name: THREADS}}}")
}

// realizePool gives the pool a workload of one pod and one thread. A StatefulSet
// confirms its handover, and a Deployment contradicts it.
func (s shop) realizePool(t *testing.T, kind string) *unstructured.Unstructured {
	t.Helper()
	workload := s.createReal(t, fmt.Sprintf(workloadManifest, kind))
	rollOut(t, workload)
	s.nameWorkload(t, kind)
	return workload
}

// realizeRouter gives the Router what confirms its assignment to the pool's workload, and returns the VirtualService.
func (s shop) realizeRouter(t *testing.T) *unstructured.Unstructured {
	t.Helper()
	s.createReal(t, destinationRuleManifest)
	s.createReal(t, serviceManifest)
	edit(t, s.router, "{realizedBy: {apiGroup: networking.istio.io, kind: DestinationRule, name: api, header: x-account-id}}")
	return s.createReal(t, "apiVersion: networking.istio.io/v1\nkind: VirtualService\nmetadata: {name: api}\n"+
		"spec: {hosts: [api], http: [{route: [{destination: {host: api}}]}]}")
}

// awaitBasis waits until the first proof has a premise on the fact, with that basis.
func awaitBasis(t *testing.T, boundary v1alpha1.Boundary, fact v1alpha1.Fact, basis v1alpha1.Basis) {
	t.Helper()
	awaitStatus(t, boundary, func() error {
		proof := boundary.BoundaryStatus().Proofs[0]
		for _, premise := range proof.Premises {
			if premise.Fact == fact && premise.Basis == basis {
				return nil
			}
		}
		return fmt.Errorf("%s: want %s %s, got %+v", boundary.Ref(), fact, basis, proof)
	})
}

// awaitPoolContradicted waits for all that follows from a contradicted pool.
func (s shop) awaitPoolContradicted(t *testing.T) {
	t.Helper()
	await(t, s.pool, contradicted+" DependentsReady=False")
	await(t, s.subscription, "Ready=False per-order=Refused:PremiseContradicted")
	await(t, s.router, "Ready=False per-account=Refused:PremiseContradicted")
	await(t, s.topic, "Ready=True DependentsReady=False")
}
