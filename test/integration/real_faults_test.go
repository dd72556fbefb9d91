package integration

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/test/harness"
)

func TestRealContradictionSurvivesARestart(t *testing.T) {
	withOwnOperator(t)
	operator := startOperator(t, cluster, "--settle-period=1h")
	direct, scaled, unrealized := readyShop(t), readyShop(t), readyShop(t)
	direct.realizePool(t, "Deployment")
	scaled.createReal(t, fmt.Sprintf(autoscalerManifest, 3))
	scaled.realizePool(t, "StatefulSet")
	direct.awaitPoolContradicted(t)
	scaled.awaitPoolContradicted(t)

	past, firstRefusal := startHistory(t), sync.OnceValue(time.Now)
	for name, obstruct := range map[string]func(http.ResponseWriter, <-chan struct{}) bool{
		"slow": func(_ http.ResponseWriter, over <-chan struct{}) bool {
			<-over
			return false
		},
		// As a server does until it has read its roles. A refusal that lasts is believed.
		"refused": func(w http.ResponseWriter, _ <-chan struct{}) bool {
			if time.Since(firstRefusal()) > time.Second {
				return false
			}
			w.WriteHeader(http.StatusForbidden)
			return true
		},
	} {
		must(t, operator.Stop())
		// Statuses that are out of date show when the new operator has got to each.
		for _, s := range []shop{direct, scaled, unrealized} {
			edit(t, s.subscription, "{boundary: {input: "+name+"}}")
		}
		trouble, end := context.WithCancel(t.Context())
		tap := startTap(t, func(w http.ResponseWriter) bool { return trouble.Err() == nil && obstruct(w, trouble.Done()) })
		operator = startOperator(t, cluster, tap.flag, "--settle-period=1h")
		await(t, unrealized.subscription, "Ready=True")
		time.Sleep(quietPeriod / 8)
		end()
		direct.awaitPoolContradicted(t)
		scaled.awaitPoolContradicted(t)
	}
	for _, s := range []shop{direct, scaled} {
		for _, object := range []v1alpha1.Object{s.pool, s.subscription, s.router} {
			requireNeverTrue(t, past, object, v1alpha1.ConditionReady)
		}
		requireNeverTrue(t, past, s.topic, v1alpha1.ConditionDependentsReady)
	}
}

// Each subtest has kinds of its own, so that their waits overlap whatever -parallel is.
func TestRealKindsComeAndGo(t *testing.T) {
	withOwnOperator(t)
	remove(t, queueCRD())
	serveKafkaTopic(t, "v1beta2")
	t.Cleanup(func() { must(t, installRealCRDs(kafkaTopicCRD(), queueCRD())) })
	grant := withhold(t, "deployments", "horizontalpodautoscalers")
	// Not startOperator, which takes a refusal in the log as a fault.
	operator, err := launchOperator(cluster, "--settle-period=1h")
	must(t, err)
	t.Cleanup(func() {
		must(t, operator.Stop())
		logOnFailure(t, operator, "")
	})
	var running sync.WaitGroup
	for name, test := range map[string]func(*testing.T){
		"a CRD installed and removed":   crdInstalledAndRemoved,
		"a served version changed":      servedVersionChanged,
		"permission denied and granted": func(t *testing.T) { permissionDeniedAndGranted(t, grant) },
	} {
		running.Go(func() { t.Run(name, test) })
	}
	running.Wait()
}

func crdInstalledAndRemoved(t *testing.T) {
	const notInstalled = "Ready=False:KindNotInstalled Conformant=Unknown:KindNotInstalled"
	s := readyShop(t)
	edit(t, s.topic, "{realizedBy: {apiGroup: sqs.services.k8s.aws, kind: Queue, name: events}}")
	await(t, s.topic, notInstalled)

	must(t, installRealCRDs(queueCRD()))
	await(t, s.topic, "Ready=False:RealizationNotFound")
	s.createReal(t, "apiVersion: sqs.services.k8s.aws/v1alpha1\nkind: Queue\nmetadata: {name: events}\nspec: {queueName: events}")
	await(t, s.topic, contradicted)
	await(t, s.subscription, "per-order=Refused:PremiseContradicted")

	remove(t, queueCRD())
	await(t, s.topic, notInstalled)
}

func serveKafkaTopic(t *testing.T, version string) {
	t.Helper()
	definition := kafkaTopicCRD()
	for i := range definition.Spec.Versions {
		definition.Spec.Versions[i].Served = definition.Spec.Versions[i].Name == version
	}
	must(t, installRealCRDs(definition))
}

func servedVersionChanged(t *testing.T) {
	changing, steady := readyShop(t), readyShop(t)
	var kafkaTopic client.Object
	for _, s := range []shop{steady, changing} {
		kafkaTopic = s.createReal(t, fmt.Sprintf(kafkaTopicManifest, "v1beta2", 12))
		edit(t, s.topic, realizedByKafkaTopic)
		await(t, s.subscription, "per-order=Refused:PremiseContradicted")
	}
	past := startHistory(t)
	serveKafkaTopic(t, "v1")
	// The server lets a watch on the old version run on for a moment.
	time.Sleep(quietPeriod)
	kubectl(t, "patch", "kafkatopics.v1.kafka.strimzi.io", kafkaTopic.GetName(), "-n", changing.namespace,
		"--type=merge", `--patch={"spec": {"partitions": 1}}`)
	await(t, changing.subscription, "Ready=True")
	await(t, steady.topic, contradicted)
	requireNeverTrue(t, past, steady.subscription, v1alpha1.ConditionReady)
}

// withhold takes resources out of the operator's role, until grant or the end of the test.
func withhold(t *testing.T, resources ...string) (grant func() error) {
	t.Helper()
	_, err := cluster.OperatorKubeconfig()
	must(t, err)
	var whole rbacv1.ClusterRole
	must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Name: harness.OperatorName}, &whole))
	whole.ResourceVersion = ""
	reduced := whole.DeepCopy()
	for i, rule := range reduced.Rules {
		reduced.Rules[i].Resources = slices.DeleteFunc(rule.Resources, func(resource string) bool { return slices.Contains(resources, resource) })
	}
	reduced.Rules = slices.DeleteFunc(reduced.Rules, func(rule rbacv1.PolicyRule) bool { return len(rule.Resources) == 0 })
	must(t, cluster.Client.Update(t.Context(), reduced))
	grant = func() error { return cluster.Client.Update(context.Background(), whole.DeepCopy()) }
	t.Cleanup(func() { must(t, grant()) })
	return grant
}

func permissionDeniedAndGranted(t *testing.T, grant func() error) {
	const forbidden = "Ready=False:RealizationForbidden Conformant=Unknown:RealizationForbidden"
	awaitAccess(t, "system:serviceaccount:"+harness.OperatorNamespace+":"+harness.OperatorName, false,
		authorizationv1.ResourceAttributes{Verb: "list", Group: "apps", Resource: "deployments"})
	direct, scaled := readyShop(t), readyShop(t)
	direct.realizePool(t, "Deployment")
	// The StatefulSet can be read, but not whether anything scales it.
	scaled.realizePool(t, "StatefulSet")
	await(t, direct.pool, forbidden)
	await(t, scaled.pool, forbidden)
	for _, s := range []shop{direct, scaled} {
		await(t, s.subscription, "per-order=Unproven:RealizationForbidden")
	}

	must(t, grant())
	direct.awaitPoolContradicted(t)
	await(t, scaled.pool, confirmed)
	awaitBasis(t, scaled.subscription, v1alpha1.FactHandover, v1alpha1.BasisConfirmed)
}
