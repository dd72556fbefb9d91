package harness

import (
	"fmt"
	"strings"

	"conseqa.dev/conseqa-operator/config/observer"
)

// ObserverName names the observer's ServiceAccount and Deployment.
const ObserverName = "conseqa-observer"

// ObserverKubeconfig applies config/observer/rbac.yaml, and returns the path of a kubeconfig that has those permissions and no more.
func (c *Cluster) ObserverKubeconfig() (string, error) {
	if err := c.createOperatorNamespace(); err != nil {
		return "", err
	}
	apply := c.Kubectl("apply", "--validate=false", "-f", "-")
	apply.Stdin = strings.NewReader(observer.RBAC)
	if output, err := apply.CombinedOutput(); err != nil {
		return "", fmt.Errorf("apply config/observer/rbac.yaml: %w: %s", err, output)
	}
	return c.KubeconfigFor(OperatorNamespace, ObserverName)
}
