package harness

import (
	"context"
	"fmt"
	"net"
	"strings"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/config/webhook"
)

// WebhookName names the webhook's configuration, Service and Secret.
const WebhookName = "conseqa-operator-webhook"

// InstallWebhook applies config/webhook, and routes it to a loopback address. The operator needs WebhookFlags.
func (c *Cluster) InstallWebhook(address string) error {
	if _, err := c.OperatorKubeconfig(); err != nil {
		return err
	}
	if err := c.apply("webhook", webhook.Kustomization); err != nil {
		return err
	}
	return c.RouteWebhook(OperatorNamespace, address)
}

// WebhookFlags have the operator serve the installed webhook at an address, with a certificate of its own making.
func WebhookFlags(address string) []string {
	return []string{"--webhook-bind-address=" + address, "--leader-election-namespace=" + OperatorNamespace}
}

// RouteWebhook does kube-proxy's part. The API server still holds the certificate against the Service's name.
func (c *Cluster) RouteWebhook(namespace, address string) error {
	target, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return err
	}
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: WebhookName}}
	alias := fmt.Appendf(nil, `{"spec": {"type": "ExternalName", "externalName": %q}}`, target.IP)
	if err := c.Client.Patch(context.Background(), service, client.RawPatch(types.MergePatchType, alias)); err != nil {
		return err
	}
	var configuration admissionregistrationv1.ValidatingWebhookConfiguration
	if err := c.Client.Get(context.Background(), client.ObjectKey{Name: WebhookName}, &configuration); err != nil {
		return err
	}
	patch := client.StrategicMergeFrom(configuration.DeepCopy())
	for _, hook := range configuration.Webhooks {
		hook.ClientConfig.Service.Port = new(int32(target.Port))
	}
	return c.Client.Patch(context.Background(), &configuration, patch)
}

// AwaitDenial waits until the webhook denies a dry run of the patch. Until it works, it fails open.
func (c *Cluster) AwaitDenial(ctx context.Context, object client.Object, patch client.Patch) error {
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
		err := c.Client.Patch(ctx, object.DeepCopyObject().(client.Object), patch, client.DryRunAll)
		if IsDenial(err) {
			return true, nil
		}
		return false, err
	})
}

// IsDenial reports whether the error is our webhook's refusal.
func IsDenial(err error) bool {
	return err != nil && strings.Contains(err.Error(), `.topology.conseqa.dev" denied the request`)
}
