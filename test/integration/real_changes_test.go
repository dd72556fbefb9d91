package integration

import (
	"fmt"
	"testing"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

func TestRealDeploymentEdit(t *testing.T) {
	withSharedOperator(t)
	s := readyShop(t)
	deployment := s.realizePool(t, "Deployment")
	s.awaitPoolContradicted(t)
	edit(t, s.pool, "{handover: Lease}")
	awaitBasis(t, s.subscription, v1alpha1.FactMemberConcurrency, v1alpha1.BasisConfirmed)

	const threads = `{template: {spec: {containers: [{name: app, image: worker, env: [{name: THREADS, value: "%d"}]}]}}}`
	edit(t, deployment, fmt.Sprintf(threads, 4))
	s.awaitPoolContradicted(t)

	edit(t, deployment, fmt.Sprintf(threads, 1))
	awaitBasis(t, s.subscription, v1alpha1.FactMemberConcurrency, v1alpha1.BasisDeclared)
	rollOut(t, deployment)
	awaitBasis(t, s.subscription, v1alpha1.FactMemberConcurrency, v1alpha1.BasisConfirmed)
	s.awaitReady(t)
}

func TestRealAutoscalerEdit(t *testing.T) {
	withSharedOperator(t)
	s := readyShop(t)
	s.realizePool(t, "StatefulSet")
	awaitBasis(t, s.subscription, v1alpha1.FactHandover, v1alpha1.BasisConfirmed)

	autoscaler := s.createReal(t, fmt.Sprintf(autoscalerManifest, 3))
	s.awaitPoolContradicted(t)
	edit(t, autoscaler, "{minReplicas: 3}")
	awaitBasis(t, s.subscription, v1alpha1.FactHandover, v1alpha1.BasisDeclared)
	edit(t, autoscaler, "{maxReplicas: 4}")
	s.awaitPoolContradicted(t)
	remove(t, autoscaler)
	awaitBasis(t, s.subscription, v1alpha1.FactHandover, v1alpha1.BasisConfirmed)
	s.awaitReady(t)
}

func TestRealKafkaTopicEditCrossesNamespaces(t *testing.T) {
	withSharedOperator(t)
	host := newShop(t)
	host.topic.Spec.AllowedNamespaces = []string{v1alpha1.AllNamespaces}
	create(t, host.topic)
	guest := guestOf(t, host)
	// One of the same name beside the Subscription is not the Topic's.
	guest.createReal(t, fmt.Sprintf(kafkaTopicManifest, "v1", 12))
	kafkaTopic := host.createReal(t, fmt.Sprintf(kafkaTopicManifest, "v1", 1))
	report(t, kafkaTopic, `observedGeneration: 1, conditions: [{type: Ready, status: "True"}]`)
	edit(t, host.topic, realizedByKafkaTopic)
	awaitBasis(t, guest.subscription, v1alpha1.FactOrdering, v1alpha1.BasisConfirmed)

	edit(t, kafkaTopic, "{partitions: 12}")
	await(t, host.topic, contradicted+" DependentsReady=False")
	await(t, guest.subscription, "Ready=False per-order=Refused:PremiseContradicted")
	await(t, guest.pool, "Ready=True DependentsReady=False")

	edit(t, host.topic, "{realizedBy: {partitions: 12}}")
	awaitBasis(t, guest.subscription, v1alpha1.FactOrdering, v1alpha1.BasisDeclared)
	await(t, guest.pool, "DependentsReady=True")
}

func TestRealVirtualServiceEdit(t *testing.T) {
	withSharedOperator(t)
	s := readyShop(t)
	s.realizePool(t, "StatefulSet")
	service := s.realizeRouter(t)
	const routes = "{hosts: [api], http: [{retries: {attempts: 0}, " +
		"route: [{destination: {host: api}, weight: %d}, {destination: {host: canary}, weight: %d}]}]}"
	await(t, s.router, confirmed)

	edit(t, service, fmt.Sprintf(routes, 90, 10))
	await(t, s.router, "Ready=False Conformant=False per-account=Refused:PremiseContradicted")
	awaitDependents(t, s.pool, &s.pool.Status, 2, 1)

	edit(t, service, fmt.Sprintf(routes, 100, 0))
	await(t, s.router, confirmed)
	s.awaitReady(t)
}

// The chain is autoscaler, StatefulSet, pool, Router, and the Router's own Conformant.
func TestRealWorkloadReachesAProxiedRouter(t *testing.T) {
	withSharedOperator(t)
	s := readyShop(t)
	workload := s.realizePool(t, "StatefulSet")
	s.realizeRouter(t)
	await(t, s.router, confirmed)
	edit(t, workload, "{replicas: 2}")
	await(t, s.router, "Conformant=False per-account=Refused:PremiseContradicted")
	await(t, s.pool, "Ready=True DependentsReady=False")
}

func TestRealObjectMissingThenCreated(t *testing.T) {
	withSharedOperator(t)
	const missing = "Ready=False:RealizationNotFound Conformant=Unknown:RealizationNotFound"
	s := readyShop(t)
	s.nameWorkload(t, "StatefulSet")
	await(t, s.pool, missing)
	workload := s.createReal(t, fmt.Sprintf(workloadManifest, "StatefulSet"))
	await(t, s.pool, confirmed)
	awaitBasis(t, s.router, v1alpha1.FactHandover, v1alpha1.BasisConfirmed)
	remove(t, workload)
	await(t, s.pool, missing)
	await(t, s.router, "per-account=Unproven:RealizationNotFound")
}
