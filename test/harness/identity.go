package harness

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/config/rbac"
)

const (
	// OperatorNamespace holds the operator's ServiceAccount, and is where that may hold a Lease.
	OperatorNamespace = "conseqa-system"
	// OperatorName names its ServiceAccount, Deployment and Lease.
	OperatorName = "conseqa-operator"

	tokenLifetime = 24 * time.Hour
)

// OperatorKubeconfig returns the path of a kubeconfig that has the installed
// operator's permissions and no more. The first call applies config/rbac.
func (c *Cluster) OperatorKubeconfig() (string, error) { return c.operatorKubeconfig() }

func (c *Cluster) createOperatorNamespace() error {
	return client.IgnoreAlreadyExists(c.Client.Create(context.Background(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: OperatorNamespace}}))
}

func (c *Cluster) installOperatorIdentity() (string, error) {
	if err := c.createOperatorNamespace(); err != nil {
		return "", err
	}
	if err := c.apply("rbac", rbac.Kustomization); err != nil {
		return "", err
	}
	return c.KubeconfigFor(OperatorNamespace, OperatorName)
}

// apply installs a folder of config/.
func (c *Cluster) apply(name string, kustomization fs.FS) error {
	folder, err := os.MkdirTemp(c.reaper.dir, name)
	if err != nil {
		return err
	}
	if err := os.CopyFS(folder, kustomization); err != nil {
		return err
	}
	if output, err := c.Kubectl("apply", "--validate=false", "-k", folder).CombinedOutput(); err != nil {
		return fmt.Errorf("apply config/%s: %w: %s", name, err, output)
	}
	return nil
}

// Token returns a token of an existing ServiceAccount, as a pod would be given.
func (c *Cluster) Token(namespace, serviceAccount string) (string, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: serviceAccount}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLifetime.Seconds()))}}
	if err := c.Client.SubResource("token").Create(context.Background(), account, request); err != nil {
		return "", fmt.Errorf("request a token for %s/%s: %w", namespace, serviceAccount, err)
	}
	return request.Status.Token, nil
}

// KubeconfigFor returns the path of a kubeconfig that acts as an existing ServiceAccount.
func (c *Cluster) KubeconfigFor(namespace, serviceAccount string) (string, error) {
	token, err := c.Token(namespace, serviceAccount)
	if err != nil {
		return "", err
	}
	config, err := clientcmd.LoadFromFile(c.Kubeconfig)
	if err != nil {
		return "", err
	}
	config.AuthInfos[config.Contexts[config.CurrentContext].AuthInfo] = &clientcmdapi.AuthInfo{Token: token}
	path := c.Kubeconfig + "_" + namespace + "_" + serviceAccount
	return path, clientcmd.WriteToFile(*config, path)
}
