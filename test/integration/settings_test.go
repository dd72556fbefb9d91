package integration

import (
	"fmt"
	"testing"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/test/harness"
)

const (
	configMapManifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {WORKER_THREADS: '1'}"
	fromConfigMap     = "{template: {metadata: {annotations: {restart: '%d'}}, " +
		"spec: {containers: [{name: app, image: worker, envFrom: [{configMapRef: {name: tuning}}]}]}}}"
)

func setThreads(t *testing.T, configMap client.Object, threads int) {
	t.Helper()
	must(t, cluster.Client.Patch(t.Context(), configMap, mergePatch(t, fmt.Sprintf("data: {WORKER_THREADS: '%d'}", threads))))
}

func TestAConfigMapContradictsAtOnceAndConfirmsAfterARollout(t *testing.T) {
	withOwnOperator(t)
	tap, address := startTap(t, nil), freeAddress(t)
	startProbed(t, tap.flag, "--settle-period=1h", "--metrics-secure=false", "--metrics-bind-address="+address)
	s := readyShop(t)
	tuning, later := s.createReal(t, fmt.Sprintf(configMapManifest, "tuning")), s.createReal(t, fmt.Sprintf(configMapManifest, "later"))
	workload := s.createReal(t, fmt.Sprintf(workloadManifest, "Deployment"))
	restart := func(round int) {
		must(t, cluster.Client.Patch(t.Context(), workload, mergePatch(t, "spec: "+fmt.Sprintf(fromConfigMap, round)),
			client.FieldOwner("kubectl-rollout")))
		rollOut(t, workload)
	}
	restart(1)
	edit(t, s.pool, "{handover: Lease, realizedBy: {apiGroup: apps, kind: Deployment, name: worker}, "+
		"settings: [{fact: MemberConcurrency, name: worker.threads}]}")
	awaitBasis(t, s.subscription, v1alpha1.FactMemberConcurrency, v1alpha1.BasisConfirmed)

	wantNoWork := watchWork(t, tap, address)
	for i := range 10 {
		setThreads(t, later, i+2)
		remove(t, s.createReal(t, fmt.Sprintf(configMapManifest, "passing")))
	}
	wantNoWork()

	setThreads(t, tuning, 8)
	s.awaitPoolContradicted(t)
	setThreads(t, tuning, 1)
	awaitBasis(t, s.subscription, v1alpha1.FactMemberConcurrency, v1alpha1.BasisDeclared)
	time.Sleep(time.Second) // the server stamps changes to the second
	restart(2)
	awaitBasis(t, s.subscription, v1alpha1.FactMemberConcurrency, v1alpha1.BasisConfirmed)

	// Only its name was kept, and it does not change again.
	edit(t, s.pool, "{settings: [{fact: MemberConcurrency, name: WORKER_THREADS, objectRef: {kind: ConfigMap, name: later}}]}")
	s.awaitPoolContradicted(t)
	remove(t, later)
	await(t, s.subscription, "per-order=Unproven:SettingNotFound")
}

func TestAnotherKindIsReadOnceARoleAllowsIt(t *testing.T) {
	withOwnOperator(t)
	must(t, installRealCRDs(harness.RealCRD("dapr.io", "Component", "components", "v1alpha1")))
	operator, err := launchOperator(cluster)
	must(t, err)
	t.Cleanup(operator.Kill)
	s := readyShop(t)
	const handlers = `{metadata: [{name: maxConcurrentHandlers, value: "%d"}]}`
	component := s.createReal(t, "apiVersion: dapr.io/v1alpha1\nkind: Component\nmetadata: {name: bus}\nspec: "+fmt.Sprintf(handlers, 1))
	const setting = `{settings: [{fact: MemberConcurrency, objectRef: {apiGroup: %s, kind: %s, name: bus}, ` +
		`jsonPath: '.spec.metadata[?(@.name=="maxConcurrentHandlers")].value'}]}`
	edit(t, s.pool, fmt.Sprintf(setting, "dapr.io", "Component"))
	await(t, s.subscription, "per-order=Unproven:RealizationForbidden")

	role := s.createReal(t, "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\n"+
		"metadata: {name: read-components, labels: {"+evidence.AggregationLabel+": 'true'}}\n"+
		"rules: [{apiGroups: [dapr.io], resources: [components], verbs: [list, watch]}]")
	aggregateSettingsRole(t)
	await(t, s.subscription, "per-order=Proven")
	edit(t, component, fmt.Sprintf(handlers, 4))
	s.awaitPoolContradicted(t)
	remove(t, role)
	aggregateSettingsRole(t)

	// No role makes a kind readable that has no namespace.
	edit(t, s.pool, fmt.Sprintf(setting, "rbac.authorization.k8s.io", "ClusterRole"))
	await(t, s.subscription, "per-order=Unproven:KindNotInstalled")
	must(t, checkLogFor(operator))
}

func TestABrokersObjectElsewhereMustConsent(t *testing.T) {
	withSharedOperator(t)
	s, kafka := readyShop(t), newShop(t)
	kafkaTopic := kafka.createReal(t, fmt.Sprintf(kafkaTopicManifest, "v1", 1))
	edit(t, s.topic, "{realizedBy: {apiGroup: kafka.strimzi.io, kind: KafkaTopic, name: events, namespace: "+kafka.namespace+"}}")
	for _, step := range [][2]string{
		{"other", "Unproven:RealizationNotFound"}, {"other, " + s.namespace, "Proven"}, {"", "Unproven:RealizationNotFound"},
	} {
		must(t, cluster.Client.Patch(t.Context(), kafkaTopic,
			mergePatch(t, fmt.Sprintf("metadata: {annotations: {%s: %q}}", v1alpha1.AllowedNamespacesAnnotation, step[0]))))
		await(t, s.subscription, "per-order="+step[1])
	}
}

// aggregateSettingsRole does what Kubernetes' controller would, since none runs here.
func aggregateSettingsRole(t *testing.T) {
	t.Helper()
	var role rbacv1.ClusterRole
	var parts rbacv1.ClusterRoleList
	must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Name: "conseqa-operator-settings"}, &role))
	must(t, cluster.Client.List(t.Context(), &parts, client.MatchingLabels(role.AggregationRule.ClusterRoleSelectors[0].MatchLabels)))
	role.Rules = nil
	for _, part := range parts.Items {
		role.Rules = append(role.Rules, part.Rules...)
	}
	must(t, cluster.Client.Update(t.Context(), &role))
}
