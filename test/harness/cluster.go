// Package harness runs a throwaway etcd and kube-apiserver on loopback, and
// programs against them. Tests, the demo and benchmarks share it.
package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/config/crd"
)

// patience bounds every start and stop. It is long for the sake of busy machines.
const patience = 2 * time.Minute

// Options says how a Cluster differs from the usual one.
type Options struct {
	// WithoutCRDs leaves the four CRDs out.
	WithoutCRDs bool
	// WithoutWatchCache serves watches from etcd, so that Compact expires them.
	WithoutWatchCache bool
	// WithoutWatchList refuses streaming lists, so that clients list in pages.
	WithoutWatchList bool
}

// Cluster is a running control plane.
type Cluster struct {
	// Config is an administrator's, and is not throttled.
	Config *rest.Config
	// Client knows the built-in kinds, CRDs and the four kinds.
	Client client.WithWatch
	// Kubeconfig is the path of a file that says the same as Config.
	Kubeconfig string

	assets      string
	environment *envtest.Environment
	reaper      *reaper
	stop        func() error

	operatorKubeconfig func() (string, error)
}

// Start runs a new control plane from the binaries in KUBEBUILDER_ASSETS. It
// never uses an existing cluster. All that it starts ends with this process.
func Start(options Options) (*Cluster, error) {
	assets, err := findAssets()
	if err != nil {
		return nil, err
	}
	reaper, err := startReaper()
	if err != nil {
		return nil, err
	}
	// Without a logger, controller-runtime prints a stack trace after 30 seconds.
	log.SetLogger(logr.Discard())

	c := &Cluster{
		Kubeconfig: filepath.Join(reaper.dir, "kubeconfig"),
		assets:     assets,
		reaper:     reaper,
		environment: &envtest.Environment{
			UseExistingCluster:       new(false),
			ControlPlaneStartTimeout: patience,
			ControlPlaneStopTimeout:  patience,
			CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: patience},
		},
	}
	c.stop = sync.OnceValue(reaper.reap)
	c.operatorKubeconfig = sync.OnceValues(c.installOperatorIdentity)
	if err := c.start(options); err != nil {
		return nil, errors.Join(fmt.Errorf("start the control plane: %w", err), c.Stop())
	}
	return c, nil
}

func findAssets() (string, error) {
	const fix = "set it to a folder that holds etcd, kube-apiserver and kubectl, or use make, which fetches them"
	assets := os.Getenv("KUBEBUILDER_ASSETS")
	if assets == "" {
		return "", errors.New("KUBEBUILDER_ASSETS is not set: " + fix)
	}
	for _, name := range []string{"etcd", "kube-apiserver", "kubectl"} {
		if _, err := os.Stat(filepath.Join(assets, name)); err != nil {
			return "", fmt.Errorf("KUBEBUILDER_ASSETS: %w: %s", err, fix)
		}
	}
	return filepath.Abs(assets)
}

func (c *Cluster) start(options Options) error {
	if err := c.configureControlPlane(); err != nil {
		return err
	}
	c.setWatchCache(!options.WithoutWatchCache)
	if options.WithoutWatchList {
		c.environment.ControlPlane.GetAPIServer().Configure().Append("feature-gates", "WatchList=false")
	}
	if !options.WithoutCRDs {
		for _, kind := range crd.Kinds {
			definition, err := crd.Definition(kind)
			if err != nil {
				return err
			}
			c.environment.CRDs = append(c.environment.CRDs, definition)
		}
	}
	config, err := c.environment.Start()
	if err != nil {
		return err
	}
	c.Config = rest.CopyConfig(config)
	c.Config.QPS = -1

	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, v1alpha1.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		return err
	}
	if c.Client, err = client.NewWithWatch(c.Config, client.Options{Scheme: scheme}); err != nil {
		return err
	}
	return os.WriteFile(c.Kubeconfig, c.environment.KubeConfig, 0o600)
}

// configureControlPlane puts both servers and their files in the reaper's care.
func (c *Cluster) configureControlPlane() error {
	etcd := &envtest.Etcd{DataDir: filepath.Join(c.reaper.dir, "data")}
	c.environment.ControlPlane.Etcd = etcd

	server := c.environment.ControlPlane.GetAPIServer()
	server.CertDir = c.reaper.dir
	// By default the server looks for an outward address, and fails when offline.
	server.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")

	var err error
	if etcd.Path, err = c.reaper.wrap(filepath.Join(c.assets, "etcd")); err != nil {
		return err
	}
	server.Path, err = c.reaper.wrap(filepath.Join(c.assets, "kube-apiserver"))
	return err
}

// Kubectl returns a kubectl command that reaches only this cluster, and neither
// reads nor writes the user's ~/.kube.
func (c *Cluster) Kubectl(args ...string) *exec.Cmd {
	cache := "--cache-dir=" + filepath.Join(c.reaper.dir, "cache")
	cmd := exec.Command(filepath.Join(c.assets, "kubectl"), append([]string{cache}, args...)...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig, "KUBERC=off")
	return cmd
}

// Stop kills the control plane and whatever Run started, and removes their
// files. Calling it again does nothing.
func (c *Cluster) Stop() error { return c.stop() }
