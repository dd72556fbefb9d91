package integration

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"go.opentelemetry.io/collector/pdata/ptrace"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/test/fixture"
	"conseqa.dev/conseqa-operator/test/harness"
)

// personalKey must show nowhere.
const personalKey = "ada.lovelace"

type runningObserver struct {
	*harness.Process
	address, metrics string
}

// startObserver runs one as its ServiceAccount until the test ends. It follows every namespace, so its test is not parallel.
func startObserver(t *testing.T, flags ...string) runningObserver {
	t.Helper()
	kubeconfig, err := cluster.ObserverKubeconfig()
	must(t, err)
	o, probes := runningObserver{address: freeAddress(t), metrics: freeAddress(t)}, freeAddress(t)
	o.Process, err = cluster.Run(productCommand(append([]string{
		"run", "observer", "--kubeconfig", kubeconfig, "--listen", o.address, "--log-level=debug",
		"--health-probe-bind-address", probes, "--metrics-bind-address", o.metrics, "--metrics-secure=false",
	}, flags...)...))
	must(t, err)
	t.Cleanup(func() {
		o.Kill()
		if err := checkLogFor(o.Process, "is forbidden: User", personalKey); err != nil {
			t.Error(err)
		}
		logOnFailure(t, o.Process, "")
	})
	awaitTrue(t, "the observer to be ready", func() bool { return pageAt(probes+"/readyz") == "ok" && pageAt(probes+"/healthz") == "ok" })
	return o
}

func (o runningObserver) awaitMetric(t *testing.T, line string) {
	t.Helper()
	awaitTrue(t, "the metric "+line, func() bool { return strings.Contains(pageAt(o.metrics+"/metrics"), "\n"+line+"\n") })
}

func postSpans(t *testing.T, address, token string, traces ptrace.Traces) (status int) {
	t.Helper()
	body, err := new(ptrace.ProtoMarshaler).MarshalTraces(traces)
	must(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address+"/v1/traces", bytes.NewReader(body))
	must(t, err)
	request.Header.Set("Content-Type", "application/x-protobuf")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	must(t, response.Body.Close())
	return response.StatusCode
}

func (o runningObserver) send(t *testing.T, traces ptrace.Traces) {
	t.Helper()
	if status := postSpans(t, o.address, "", traces); status != http.StatusOK {
		t.Fatalf("status %d", status)
	}
}

// observedShop creates a shop whose Subscription is observed, and returns a maker of its spans.
func observedShop(t *testing.T, service string) (shop, fixture.Consumer) {
	t.Helper()
	s := newShop(t)
	s.subscription.Spec.ObservedBy = &v1alpha1.ObservedBy{Service: service, Destination: "orders"}
	create(t, s.topic, s.pool, s.subscription)
	return s, fixture.Consumer{Namespace: s.namespace, Service: service, Pod: "worker-a", Topic: "orders"}
}

func (s shop) observationKey() client.ObjectKey {
	return client.ObjectKey{Namespace: s.namespace, Name: v1alpha1.ObservationOf(s.subscription.Ref()).Name}
}

// awaitReport waits until a line that sums up the Subscription's Observation has the words.
func (s shop) awaitReport(t *testing.T, words string) *v1alpha1.Observation {
	t.Helper()
	var observation *v1alpha1.Observation
	eventually(t, func() error {
		observation = &v1alpha1.Observation{}
		if err := cluster.Client.Get(t.Context(), s.observationKey(), observation); err != nil {
			return err
		}
		r := observation.Report
		line := fmt.Sprintf("%s invocations=%d pairs=%d", r.State, r.Coverage.Invocations, r.Coverage.Pairs)
		for _, witness := range r.Witnesses {
			line += fmt.Sprintf(" %s=%d", witness.Fact, witness.Count)
		}
		line += ": " + r.Message
		if !strings.Contains(line, words) {
			return fmt.Errorf("the report is %q, want %q in it", line, words)
		}
		return nil
	})
	return observation
}

type senderScope int

const (
	noNamespace senderScope = iota
	ownNamespace
	everyNamespace
)

// senderToken makes a ServiceAccount, binds it to the sender's role, and returns a token for the observer.
func senderToken(t *testing.T, namespace, name string, scope senderScope) string {
	t.Helper()
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	must(t, cluster.Client.Create(t.Context(), account))
	role := rbacv1.RoleRef{Kind: "ClusterRole", Name: harness.ObserverName + "-sender"}
	subjects := []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: namespace, Name: name}}
	switch scope {
	case noNamespace:
	case ownNamespace:
		must(t, cluster.Client.Create(t.Context(),
			&rbacv1.RoleBinding{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, RoleRef: role, Subjects: subjects}))
	case everyNamespace:
		must(t, cluster.Client.Create(t.Context(),
			&rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: namespace + "-" + name}, RoleRef: role, Subjects: subjects}))
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{Audiences: []string{harness.ObserverName}}}
	must(t, cluster.Client.SubResource("token").Create(t.Context(), account, request))
	return request.Status.Token
}
