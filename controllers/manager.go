// Package controllers keeps every resource's status true to the specs: it decides
// what to verify when, and writes the differences.
package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	runtimemetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/controllers/admission"
	"conseqa.dev/conseqa-operator/controllers/metrics"
	"conseqa.dev/conseqa-operator/internal/source/cluster"
)

const (
	// Name is the operator's name as a lease, a field manager and a source of Events.
	Name = "conseqa-operator"
	// Writers is how many status writes one namespace can have in flight, which
	// is enough to saturate the server.
	Writers = 16
	// AllWriters bounds the writes of all namespaces. There is no other throttle.
	AllWriters = 2 * Writers
	// writeTimeout frees a writer from a request that hangs.
	writeTimeout = 15 * time.Second
	// provingLocks is so many that two busy namespaces seldom share one.
	provingLocks = 1 << 14
)

// Options are the settings of the run command.
type Options struct {
	MetricsAddress  string
	MetricsSecure   bool
	ProbeAddress    string
	LeaderElect     bool
	LeaderNamespace string
	LeaseDuration   time.Duration
	SettlePeriod    time.Duration
	Webhook         admission.Options
}

// Run runs the operator until the context ends, or the lease is lost.
func Run(ctx context.Context, config *rest.Config, options Options) error {
	mgr, err := NewManager(config, options)
	if err != nil {
		return err
	}
	state, err := addCache(mgr)
	if err != nil {
		return err
	}
	if options.Webhook.Enabled() {
		if err := admission.Add(mgr, options.Webhook, state.admissionView, state.realClient); err != nil {
			return err
		}
	}
	announcer, err := startAnnouncer(ctx, mgr)
	if err != nil {
		return err
	}
	verdicts := &metrics.Verdicts{Objects: state.objects}
	work := metrics.Register(runtimemetrics.Registry)
	metrics.RegisterWatches(runtimemetrics.Registry, state.failingFor)
	runtimemetrics.Registry = metrics.WithVerdicts(runtimemetrics.Registry, verdicts)
	verifier, err := controller.NewTyped("verifier", mgr, controller.TypedOptions[v1alpha1.ObjectRef]{
		Reconciler: &statusWriter{
			client: mgr.GetClient(), cache: state, events: announcer, work: work,
			settlePeriod: options.SettlePeriod, proving: keymutex.NewHashed(provingLocks), conflicts: newBackoff(),
		},
		MaxConcurrentReconciles: AllWriters,
		ReconciliationTimeout:   writeTimeout,
		NewQueue: func(string, workqueue.TypedRateLimiter[v1alpha1.ObjectRef]) workQueue {
			return newFairQueue(state.heavy.has)
		},
	})
	if err != nil {
		return err
	}
	if err := errors.Join(
		verifier.Watch(source.TypedFunc[v1alpha1.ObjectRef](state.lead)),
		mgr.Add(verdicts),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		mgr.AddReadyzCheck("cache", state.checkReady),
	); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func addCache(mgr manager.Manager) (*cache, error) {
	ownClient, err := client.NewWithWatch(mgr.GetConfig(), client.Options{Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return nil, err
	}
	realClient, err := cluster.NewRealClient(mgr.GetConfig())
	if err != nil {
		return nil, err
	}
	state := newCache(ownClient, realClient)
	return state, mgr.Add(state)
}

// NewManager returns a manager that serves probes and metrics, once it has found the CRDs.
func NewManager(config *rest.Config, options Options) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(v1alpha1.AddToScheme(scheme), corev1.AddToScheme(scheme), admissionregistrationv1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.UserAgent = Name
	// Writers and the server's own fairness bound the load, not a fixed rate.
	config.QPS = -1

	serving := metricsserver.Options{BindAddress: options.MetricsAddress, SecureServing: options.MetricsSecure}
	if options.MetricsSecure {
		serving.FilterProvider = reviewScrapes
	}
	mgr, err := manager.New(config, manager.Options{
		Scheme:                        scheme,
		Metrics:                       serving,
		HealthProbeBindAddress:        options.ProbeAddress,
		LeaderElection:                options.LeaderElect,
		LeaderElectionID:              Name,
		LeaderElectionNamespace:       options.LeaderNamespace,
		LeaderElectionReleaseOnCancel: true,
		// In the proportions of Kubernetes' own 15, 10 and 2 seconds.
		LeaseDuration: &options.LeaseDuration,
		RenewDeadline: new(options.LeaseDuration / 3 * 2),
		RetryPeriod:   new(options.LeaseDuration / 15 * 2),
	})
	if err != nil {
		return nil, err
	}
	return mgr, needCRDs(mgr.GetRESTMapper())
}

// needCRDs fails at once, where the cache would wait for minutes.
func needCRDs(mapper meta.RESTMapper) error {
	for _, kind := range v1alpha1.Kinds {
		_, err := mapper.RESTMapping(v1alpha1.GroupVersion.WithKind(string(kind)).GroupKind(), v1alpha1.GroupVersion.Version)
		if meta.IsNoMatchError(err) {
			return fmt.Errorf("the CRD %s.%s is not installed: install the CRDs with `kubectl apply -k config/crd`",
				kind.Plural(), v1alpha1.GroupVersion.Group)
		} else if err != nil {
			return fmt.Errorf("looking for the CRDs: %w", err)
		}
	}
	return nil
}
