package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/source/cluster"
	"conseqa.dev/conseqa-operator/internal/verify"
)

// kubeFlags are those of kubectl's flags that choose a cluster and a namespace.
// cli-runtime offers a flag for each field that is not nil.
type kubeFlags struct {
	kubectl *genericclioptions.ConfigFlags
}

// With no kubeconfig, cli-runtime would talk to whatever listens on localhost:8080,
// and do so even in a pod once --request-timeout is given.
func init() { clientcmd.ClusterDefaults.Server = "" }

// addClusterFlags adds --kubeconfig and --context.
func addClusterFlags(command *cobra.Command) kubeFlags {
	return addKubectlFlags(command, &genericclioptions.ConfigFlags{})
}

// addKubeFlags also adds --namespace, --as and --request-timeout.
func addKubeFlags(command *cobra.Command) kubeFlags {
	f := addKubectlFlags(command, &genericclioptions.ConfigFlags{Namespace: new(""), Impersonate: new(""), Timeout: new("0")})
	command.Flag("namespace").Usage = `The namespace, also of objects that name none. Default: the context's, or "default" with files alone`
	return f
}

func addKubectlFlags(command *cobra.Command, kubectl *genericclioptions.ConfigFlags) kubeFlags {
	kubectl.KubeConfig, kubectl.Context = new(""), new("")
	kubectl.AddFlags(command.Flags())
	command.Flag("kubeconfig").Usage = "Path to the kubeconfig. Default: KUBECONFIG, then ~/.kube/config, then the pod's service account"
	return kubeFlags{kubectl}
}

// chosenNamespace is that of -n, or empty.
func (f kubeFlags) chosenNamespace() string { return *f.kubectl.Namespace }

func (f kubeFlags) choosesCluster() bool {
	return *f.kubectl.KubeConfig != "" || *f.kubectl.Context != "" || *f.kubectl.Impersonate != ""
}

// namespace reads the kubeconfig only for a command that reads the cluster, so
// that files give the same result on every machine.
func (f kubeFlags) namespace(fromCluster bool) (string, error) {
	switch chosen := f.chosenNamespace(); {
	case !fromCluster && f.choosesCluster():
		return "", errors.New("--kubeconfig, --context and --as choose a cluster, and none is read here: check needs --cluster, and -f reads only files")
	case chosen != "":
		return chosen, checkNamespaceFlag(chosen)
	case fromCluster:
		namespace, _, err := f.kubectl.ToRawKubeConfigLoader().Namespace()
		return namespace, explainEmptyConfig(err)
	}
	return metav1.NamespaceDefault, nil
}

func checkNamespaceFlag(namespace string) error {
	if faults := validation.IsDNS1123Label(namespace); faults != nil {
		return fmt.Errorf("--namespace %q: %s", namespace, strings.Join(faults, "; "))
	}
	return nil
}

func (f kubeFlags) restConfig() (*rest.Config, error) {
	config, err := f.kubectl.ToRESTConfig()
	return config, explainEmptyConfig(err)
}

func explainEmptyConfig(err error) error {
	if clientcmd.IsEmptyConfig(err) {
		return errors.New("no cluster is configured: pass --kubeconfig, or set KUBECONFIG")
	}
	return err
}

func (f kubeFlags) read(command *cobra.Command, namespaces []string, given []v1alpha1.Object) (*cluster.View, error) {
	config, err := f.restConfig()
	if err != nil {
		return nil, err
	}
	log.SetLogger(logr.Discard())
	return cluster.Read(command.Context(), config, namespaces, given)
}

var errNoResources = fmt.Errorf("the input holds no Topic, Subscription, Router or ExecutionPool of %s: draft -f writes a first set", v1alpha1.GroupVersion)

// loadFiles returns a verifier of files that must hold at least one of our resources.
func loadFiles(command *cobra.Command, paths []string, namespace string) (*verify.Verifier, error) {
	input, err := loadInput(command, paths, namespace)
	if err != nil {
		return nil, err
	}
	if len(input.Objects) == 0 {
		return nil, emptyInput(input, errNoResources)
	}
	verifier := input.Verifier()
	return verifier, input.Check(verifier)
}
