package integration

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/test/harness"
)

const (
	operatorLabel  = "app.kubernetes.io/name=conseqa-operator"
	installedKinds = "deployments,services,poddisruptionbudgets,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings," +
		"secrets,validatingwebhookconfigurations"
)

// installation is a cluster that starts empty, and has the operator in one namespace.
type installation struct {
	*harness.Cluster
	namespace string
}

func newInstallation(t *testing.T, namespace string) installation {
	t.Helper()
	empty, err := harness.Start(harness.Options{WithoutCRDs: true})
	must(t, err)
	t.Cleanup(func() { must(t, empty.Stop()) })
	return installation{empty, namespace}
}

func (i installation) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return stdoutOf(t, i.Kubectl(args...))
}

func TestInstallWithKustomize(t *testing.T) {
	t.Parallel()
	i := newInstallation(t, harness.OperatorNamespace)
	// Client-side apply, which the server refuses for a CRD too large to keep in an annotation.
	i.kubectl(t, "apply", "--server-side=false", "--warnings-as-errors", "-k", defaultFolder)
	i.requireRestricted(t)
	i.requireWorking(t)
	i.requireCleanUninstall(t, func() { i.kubectl(t, "delete", "-k", defaultFolder, "-l", operatorLabel) })
}

func TestInstallWithHelm(t *testing.T) {
	t.Parallel()
	i := newInstallation(t, "platform")
	helm := func(args ...string) { stdoutOf(t, helmCommand(t, i.Cluster, append(args, "-n", i.namespace)...)) }
	shortName := func() string {
		return i.kubectl(t, "get", "crd", "topics.topology.conseqa.dev", "-o", "jsonpath={.spec.names.shortNames[0]}")
	}

	older := copyConfig(t)
	definition := filepath.Join(older, "crd/bases/topology.conseqa.dev_topics.yaml")
	text, err := os.ReadFile(definition)
	must(t, err)
	must(t, os.WriteFile(definition, []byte(strings.ReplaceAll(string(text), "cqtopic", "oldtopic")), 0o600))
	helm("install", "conseqa", filepath.Join(older, "chart"), "--create-namespace")
	before := shortName()
	helm("upgrade", "conseqa", chartFolder)
	if after := shortName(); before != "oldtopic" || after != "cqtopic" {
		t.Errorf("the upgrade took the CRD's short name from %q to %q", before, after)
	}

	i.kubectl(t, "label", "namespace", i.namespace, "pod-security.kubernetes.io/enforce=restricted")
	i.requireRestricted(t)
	i.requireWorking(t)
	i.requireCleanUninstall(t, func() { helm("uninstall", "conseqa") })
	// A new install adopts the CRDs that were kept.
	helm("install", "conseqa", chartFolder)
}

func (i installation) pod(t *testing.T) *corev1.Pod {
	t.Helper()
	var deployment appsv1.Deployment
	must(t, i.Client.Get(t.Context(), client.ObjectKey{Namespace: i.namespace, Name: harness.OperatorName}, &deployment))
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: i.namespace, Name: harness.OperatorName, Labels: deployment.Spec.Template.Labels},
		Spec:       deployment.Spec.Template.Spec,
	}
}

func (i installation) requireRestricted(t *testing.T) {
	t.Helper()
	// The baseline profile admits this one, so its refusal shows that restricted is in force.
	lax := i.pod(t)
	lax.Spec.SecurityContext = nil
	eventually(t, func() error {
		err := i.Client.Create(t.Context(), lax.DeepCopy(), client.DryRunAll)
		if !apierrors.IsForbidden(err) || !strings.Contains(err.Error(), "restricted") {
			return fmt.Errorf("Pod Security does not refuse a pod that may run as root: %v", err) //nolint:errorlint // It may be nil.
		}
		return nil
	})
	must(t, i.Client.Create(t.Context(), i.pod(t), client.DryRunAll))
}

func (i installation) requireWorking(t *testing.T) {
	t.Helper()
	operator := i.startReplica(t)
	i.awaitProbes(t, operator)

	i.kubectl(t, "apply", "-f", configFolder+"/samples/checkout")
	i.kubectl(t, "wait", "--for=condition=Ready", "conseqa", "--all", "-n", "shop", "--timeout="+patience.String())
	i.requireGuardedMetrics(t, operator.addresses)
	i.requireDenying(t, operator)

	holder := func() string {
		return i.kubectl(t, "get", "lease", harness.OperatorName, "-n", i.namespace, "-o", "jsonpath={.spec.holderIdentity}")
	}
	running := holder()
	must(t, operator.Stop())
	if stopped := holder(); running == "" || stopped != "" {
		t.Errorf("the Lease's holder was %q while the operator ran, and is %q now that it has stopped", running, stopped)
	}
	must(t, checkLog(operator.Process))
}

func (i installation) requireGuardedMetrics(t *testing.T, addresses map[string]string) {
	t.Helper()
	port := i.kubectl(t, "get", "service", "conseqa-operator-metrics", "-n", i.namespace, "-o", "jsonpath={.spec.ports[0].targetPort}")
	url := "https://" + addresses[port] + "/metrics"
	awaitResponse(t, url, "", http.StatusUnauthorized)
	i.kubectl(t, "create", "clusterrolebinding", "reader", "--clusterrole=conseqa-operator-metrics-reader", "--serviceaccount=default:reader")
	for name, want := range map[string]int{"reader": http.StatusOK, "stranger": http.StatusForbidden} {
		must(t, i.Client.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}}))
		token, err := i.Token("default", name)
		must(t, err)
		awaitResponse(t, url, token, want)
	}
}

func (i installation) requireCleanUninstall(t *testing.T, uninstall func()) {
	t.Helper()
	// A deleted CRD or Namespace can linger, marked for deletion.
	usersObjects := func() string {
		return i.kubectl(t, "get", "conseqa,crds,namespaces", "-A", "-o", "custom-columns=:kind,:metadata.name,:metadata.deletionTimestamp")
	}
	before := usersObjects()
	uninstall()
	if after := usersObjects(); after != before || !strings.Contains(after, "order-events") {
		t.Errorf("uninstalling changed users' resources from\n%s\nto\n%s", before, after)
	}
	if left := i.kubectl(t, "get", installedKinds, "-A", "-o", "name"); strings.Contains(left, "conseqa") {
		t.Errorf("uninstalling left something of the operator's among:\n%s", left)
	}
}
