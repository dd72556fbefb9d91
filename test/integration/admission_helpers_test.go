package integration

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/controllers/admission"
	"conseqa.dev/conseqa-operator/test/harness"
)

const (
	fourAtOnce   = "spec: {memberConcurrency: {limit: 4}}"
	eightThreads = `spec: {template: {spec: {containers: [{name: app, image: worker, env: [{name: THREADS, value: "8"}]}]}}}`
)

// withWebhook gives the shared cluster the installed webhook until the test ends, and returns the operator that serves it.
func withWebhook(t *testing.T, flags ...string) *harness.Process {
	t.Helper()
	withOwnOperator(t)
	address := freeAddress(t)
	must(t, cluster.InstallWebhook(address))
	t.Cleanup(func() { kubectl(t, "delete", "-k", configFolder+"/webhook") })
	operator := startOperator(t, cluster, append(harness.WebhookFlags(address), flags...)...)
	enforcedShop(t)
	return operator
}

func labelNamespace(t *testing.T, target *harness.Cluster, namespace, mode string) {
	t.Helper()
	patch := mergePatch(t, fmt.Sprintf("metadata: {labels: {%s: %s}}", admission.Label, mode))
	must(t, target.Client.Patch(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, patch))
}

// enforcedShop is a Ready shop in which the webhook has been seen to deny.
func enforcedShop(t *testing.T) shop {
	t.Helper()
	s := readyShop(t)
	labelNamespace(t, cluster, s.namespace, "enforce")
	must(t, cluster.AwaitDenial(t.Context(), s.pool, mergePatch(t, fourAtOnce)))
	return s
}

// answer is what the author of an edit hears.
type answer struct {
	warnings []string
	denial   string
}

func (a *answer) HandleWarningHeaderWithContext(_ context.Context, _ int, _, warning string) {
	a.warnings = append(a.warnings, warning)
}

// String starts with admitted, warned or denied.
func (a *answer) String() string {
	switch warned := strings.Join(a.warnings, "\n"); {
	case a.denial != "":
		return "denied: " + a.denial + "\n" + warned
	case warned != "":
		return "warned: " + warned
	}
	return "admitted"
}

func (a *answer) matches(pattern string) error {
	if !regexp.MustCompile("(?s)^" + pattern).MatchString(a.String()) {
		return fmt.Errorf("want %#q, got %s", pattern, a)
	}
	return nil
}

// action is one request.
type action func(client.Client) error

// askAs makes a request as the user or, with none, as an administrator.
func askAs(t *testing.T, user string, act action) *answer {
	t.Helper()
	heard := &answer{}
	config := rest.CopyConfig(cluster.Config)
	config.WarningHandlerWithContext, config.Impersonate.UserName = heard, user
	author, err := client.New(config, client.Options{Scheme: cluster.Client.Scheme(), Mapper: cluster.Client.RESTMapper()})
	must(t, err)
	if err := act(author); harness.IsDenial(err) {
		heard.denial = err.Error()
	} else {
		must(t, err)
	}
	return heard
}

func requireAnswer(t *testing.T, act action, pattern string) {
	t.Helper()
	must(t, askAs(t, "", act).matches(pattern))
}

// awaitAnswer repeats a dry run, while a label or a right takes effect.
func awaitAnswer(t *testing.T, user string, act action, pattern string) {
	t.Helper()
	eventually(t, func() error {
		return askAs(t, user, func(c client.Client) error { return act(client.NewDryRunClient(c)) }).matches(pattern)
	})
}

func patching(t *testing.T, object client.Object, patch string) action {
	return func(c client.Client) error {
		return c.Patch(t.Context(), object.DeepCopyObject().(client.Object), mergePatch(t, patch))
	}
}

func deleting(t *testing.T, object client.Object) action {
	return func(c client.Client) error { return c.Delete(t.Context(), object) }
}

func creating(t *testing.T, object client.Object) action {
	return func(c client.Client) error {
		fresh := object.DeepCopyObject().(client.Object)
		fresh.SetResourceVersion("")
		return c.Create(t.Context(), fresh)
	}
}

// boundWorkload rests the pool's facts on a StatefulSet, and waits until the operator has read it.
func (s shop) boundWorkload(t *testing.T) client.Object {
	t.Helper()
	workload := s.realizePool(t, "StatefulSet")
	await(t, s.pool, confirmed)
	return workload
}
