package integration

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/open-policy-agent/cert-controller/pkg/rotator"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/test/harness"
)

var samplePool = &v1alpha1.ExecutionPool{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "order-workers"}}

// requireDenying sends the Service's port to the replica, and waits until that denies a bad edit of the sample.
func (i installation) requireDenying(t *testing.T, r replica) {
	t.Helper()
	port := i.kubectl(t, "get", "service", harness.WebhookName, "-n", i.namespace, "-o", "jsonpath={.spec.ports[0].targetPort}")
	// The API server keeps a connection for each port, so a new port proves a new handshake.
	address, err := harness.Balance(t.Context(), r.addresses[port])
	must(t, err)
	labelNamespace(t, i.Cluster, samplePool.Namespace, "enforce")
	// First a route to nowhere, so that no denial comes by way of an earlier one.
	nowhere, err := harness.Balance(t.Context())
	must(t, err)
	must(t, i.RouteWebhook(i.namespace, nowhere))
	eventually(t, func() error {
		return i.Client.Patch(t.Context(), samplePool.DeepCopy(), mergePatch(t, fourAtOnce), client.DryRunAll)
	})
	must(t, i.RouteWebhook(i.namespace, address))
	must(t, i.AwaitDenial(t.Context(), samplePool, mergePatch(t, fourAtOnce)))
}

// awaitExpiry waits until the metric behind the alert passes the check.
func (r replica) awaitExpiry(t *testing.T, want string, passes func(left time.Duration) bool) {
	t.Helper()
	eventually(t, func() error {
		page := pageAt(r.addresses["https"] + "/metrics")
		sample := regexp.MustCompile(`(?m)^conseqa_webhook_certificate_expiry_timestamp_seconds (\S+)`).FindStringSubmatch(page)
		if sample == nil {
			return errors.New("the certificate has no metric")
		}
		seconds, err := strconv.ParseFloat(sample[1], 64)
		must(t, err)
		if expiry := time.Unix(int64(seconds), 0); !passes(time.Until(expiry)) {
			return fmt.Errorf("the certificate expires at %s, want %s", expiry, want)
		}
		return nil
	})
}

func (r replica) served() (*x509.Certificate, error) {
	connection, err := tls.Dial("tcp", r.addresses["webhook"], &tls.Config{InsecureSkipVerify: true})
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	return connection.ConnectionState().PeerCertificates[0], nil
}

// issue makes a CA, and a certificate for the webhook that lasts so long, under the names that the Secret uses.
func issue(t *testing.T, namespace string, lifetime time.Duration) map[string][]byte {
	t.Helper()
	issuer := rotator.CertRotator{
		CAName: harness.WebhookName + "-ca", DNSName: harness.WebhookName + "." + namespace + ".svc",
		ExtKeyUsages: &[]x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	begin := time.Now().Add(-time.Hour)
	ca, err := issuer.CreateCACert(begin, begin.AddDate(10, 0, 0))
	must(t, err)
	certificate, key, err := issuer.CreateCertPEM(ca, begin, time.Now().Add(lifetime))
	must(t, err)
	return map[string][]byte{"ca.crt": ca.CertPEM, "ca.key": ca.KeyPEM, corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: key}
}

func TestInstalledWebhook(t *testing.T) {
	t.Parallel()
	i := newInstallation(t, harness.OperatorNamespace)
	i.kubectl(t, "apply", "-k", defaultFolder)
	replicas := []replica{i.startReplica(t, "--metrics-secure=false"), i.startReplica(t, "--metrics-secure=false")}
	awaitFresh := func() {
		t.Helper()
		for _, r := range replicas {
			r.awaitExpiry(t, "in a year", func(left time.Duration) bool { return left > 360*24*time.Hour })
			i.awaitProbes(t, r)
		}
	}
	awaitFresh()
	// Neither sort of apply sees drift in what the operator wrote, or takes it back.
	i.kubectl(t, "diff", "-k", defaultFolder)
	generation := func() string {
		return i.kubectl(t, "get", "validatingwebhookconfiguration", harness.WebhookName, "-o", "jsonpath={.metadata.generation}")
	}
	injected := generation()
	i.kubectl(t, "apply", "--server-side", "-k", configFolder+"/webhook")
	if now := generation(); now != injected {
		t.Errorf("a server-side apply took the configuration from generation %s to %s", injected, now)
	}
	i.kubectl(t, "apply", "-f", configFolder+"/samples/checkout")
	for _, r := range replicas {
		i.requireDenying(t, r)
	}

	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: i.namespace, Name: harness.WebhookName}}
	for name, data := range map[string]map[string][]byte{"near its end": issue(t, i.namespace, 24*time.Hour), "emptied": nil} {
		t.Log("the certificate is", name)
		before, err := replicas[0].served()
		must(t, err)
		secret.ResourceVersion, secret.Data = "", data
		must(t, i.Client.Update(t.Context(), secret))
		for _, r := range replicas {
			eventually(t, func() error { return r.servesOtherThan(before) })
		}
		awaitFresh()
		for _, r := range replicas {
			i.requireDenying(t, r)
		}
	}

	// The rights reach no other Secret or webhook.
	account := "system:serviceaccount:" + i.namespace + ":" + harness.OperatorName
	for _, verb := range []string{"get", "list", "watch", "create", "update"} {
		for _, name := range []string{"", "other"} {
			awaitAccessIn(t, i.Cluster, account, false, authorizationv1.ResourceAttributes{
				Namespace: i.namespace, Verb: verb, Resource: "secrets", Name: name,
			})
			awaitAccessIn(t, i.Cluster, account, false, authorizationv1.ResourceAttributes{
				Verb: verb, Group: admissionregistrationv1.GroupName, Resource: "validatingwebhookconfigurations", Name: name,
			})
		}
	}

	must(t, i.Client.Delete(t.Context(), secret))
	for _, r := range replicas {
		r.awaitExpiry(t, "none", func(left time.Duration) bool { return left < 0 })
		must(t, r.Stop())
		must(t, checkLog(r.Process))
	}
}

func (r replica) servesOtherThan(old *x509.Certificate) error {
	now, err := r.served()
	if err == nil && bytes.Equal(now.Raw, old.Raw) {
		return errors.New("the old certificate is still served")
	}
	return err
}

func TestWebhookWithOwnCertificate(t *testing.T) {
	withOwnOperator(t)
	folder := t.TempDir()
	r := replica{addresses: map[string]string{"webhook": freeAddress(t), "https": freeAddress(t)}}
	flags := []string{"--webhook-bind-address=" + r.addresses["webhook"], "--webhook-cert-path=" + folder}
	early := startOperator(t, cluster, flags...)
	if err := early.Wait(); err == nil || !strings.Contains(early.Log(), "--webhook-cert-path") {
		t.Errorf("with no certificate, the operator ended with %v:\n%s", err, early.Log())
	}

	for _, days := range []time.Duration{10, 20} {
		for name, content := range issue(t, harness.OperatorNamespace, days*24*time.Hour) {
			must(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
		}
		if r.Process == nil {
			// The webhook's own roles are not installed here.
			r.Process = startOperator(t, cluster, append(flags, "--metrics-secure=false", "--metrics-bind-address="+r.addresses["https"])...)
		}
		lasts := func(left time.Duration) bool { return left.Round(24*time.Hour) == days*24*time.Hour }
		r.awaitExpiry(t, fmt.Sprintf("in %d days", days), lasts)
		awaitTrue(t, "that certificate to be served", func() bool {
			served, err := r.served()
			return err == nil && lasts(time.Until(served.NotAfter))
		})
	}
}

func TestChartWebhookValues(t *testing.T) {
	t.Parallel()
	template := func(values string) *exec.Cmd {
		return helmCommand(t, cluster, "template", "any", chartFolder, "-n", harness.OperatorNamespace, "--set", values)
	}
	const component = "webhook.extraResources[0].apiGroup=dapr.io,webhook.extraResources[0].resource=components"
	for _, test := range []struct {
		values string
		counts map[string]int
	}{
		{"webhook.enabled=false", map[string]int{"--webhook-bind-address=0": 1, harness.WebhookName: 0}},
		{component, map[string]int{"- dapr.io": 2, "- components": 2}},
		{"webhook.certSecret=mine,webhook.caBundle=pem", map[string]int{
			"secretName: mine": 1, "--webhook-cert-path=/etc/webhook": 1, "mountPath: /etc/webhook": 1,
			"caBundle: cGVt": 3, "- secrets": 0, "\nkind: Secret": 0,
		}},
	} {
		rendered := stdoutOf(t, template(test.values))
		for text, want := range test.counts {
			if got := strings.Count(rendered, text); got != want {
				t.Errorf("%s: %q stands %d times, want %d", test.values, text, got, want)
			}
		}
	}
	if err := template("webhook.extraResources[0].apiGroup=,webhook.extraResources[0].resource=secrets").Run(); err == nil {
		t.Error("the chart would send Secrets to the webhook")
	}
}
