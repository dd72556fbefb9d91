package cli

import (
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"conseqa.dev/conseqa-operator/controllers/observer"
)

func newObserverCommand() *cobra.Command {
	var (
		options observer.Options
		cluster kubeFlags
	)
	command := &cobra.Command{
		Use:   "observer",
		Short: "Run the observer",
		Long:  "Run the observer: take spans over OTLP, and keep an Observation for each Subscription and Router that has observedBy.",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			limitHeap()
			config, err := cluster.restConfig()
			if err == nil {
				err = observer.Run(signals.SetupSignalHandler(), config, options)
			}
			if err != nil {
				return failure{err}
			}
			return nil
		},
	}
	cluster = addClusterFlags(command)
	addServingFlags(command, &options.Serving)
	flags := command.Flags()
	flags.StringArrayVar(&options.Listen, "listen", []string{":4317", ":4318"}, "Take OTLP over HTTP and gRPC on this HOST:PORT. May be repeated")
	flags.BoolVar(&options.AlwaysAuthenticate, "always-authenticate", false, "Ask for a token even when listening only on loopback, as behind a proxy")
	flags.StringVar(&options.TLSCert, "tls-cert-file", "", "Listen with TLS, with this certificate. It is read again when it changes")
	flags.StringVar(&options.TLSKey, "tls-key-file", "", "The key of that certificate")
	command.MarkFlagsRequiredTogether("tls-cert-file", "tls-key-file")
	return command
}
