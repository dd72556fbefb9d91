package cli

import (
	"cmp"
	"errors"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"conseqa.dev/conseqa-operator/controllers"
)

func newRunCommand() *cobra.Command {
	var (
		options controllers.Options
		cluster kubeFlags
	)
	command := &cobra.Command{
		Use:   "run",
		Short: "Run the operator",
		Long:  "Run the operator: watch every namespace, and keep the status of each resource true to the specs.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if options.SettlePeriod < 0 {
				return errors.New("--settle-period must not be negative")
			}
			// A Lease holds whole seconds. Rounded down, it could expire while its holder still leads.
			if options.LeaseDuration < 2*time.Second || options.LeaseDuration%time.Second != 0 {
				return errors.New("--leader-elect-lease-duration must be a whole number of seconds, 2s or more")
			}
			if err := options.Webhook.Validate(); err != nil {
				return err
			}
			if err := runOperator(cluster, options); err != nil {
				return failure{err}
			}
			return nil
		},
	}
	cluster = addClusterFlags(command)
	addServingFlags(command, &options)
	flags := command.Flags()
	flags.BoolVar(&options.LeaderElect, "leader-elect", false, "Elect one replica to write; the others stand by")
	flags.StringVar(&options.LeaderNamespace, "leader-election-namespace", "",
		"The namespace of the lease and the webhook's Secret. Default: the pod's own")
	flags.DurationVar(&options.LeaseDuration, "leader-elect-lease-duration", 15*time.Second,
		"How long a standby waits for a silent leader before it takes over")
	flags.DurationVar(&options.SettlePeriod, "settle-period", 30*time.Second,
		"How long an object that is not Ready is Reconciling before it is Stalled")
	flags.StringVar(&options.Webhook.Address, "webhook-bind-address", "0", "Where to serve the admission webhook, such as :9443; 0 turns it off")
	flags.StringVar(&options.Webhook.CertPath, "webhook-cert-path", "", "A folder with tls.crt and tls.key. Default: the operator makes them")
	return command
}

func runOperator(cluster kubeFlags, options controllers.Options) error {
	config, err := cluster.restConfig()
	if err != nil {
		return err
	}
	// In a pod, the default is its own namespace.
	namespace, _, err := cluster.kubectl.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return err
	}
	options.Webhook.Namespace = cmp.Or(options.LeaderNamespace, namespace)
	// Nearly all of the heap is the cache, and Go's default lets it double between collections.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	return controllers.Run(signals.SetupSignalHandler(), config, options)
}
