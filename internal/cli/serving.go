package cli

import (
	"fmt"
	"log/slog"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"conseqa.dev/conseqa-operator/controllers"
)

// addServingFlags adds the flags that the operator and the observer share, and starts the log before the command runs.
func addServingFlags(command *cobra.Command, options *controllers.Options) {
	flags := command.Flags()
	flags.StringVar(&options.MetricsAddress, "metrics-bind-address", "0", "Where to serve metrics, such as :8443; 0 turns them off")
	flags.BoolVar(&options.MetricsSecure, "metrics-secure", true, "Serve metrics over TLS, to authenticated and authorized clients only")
	flags.StringVar(&options.ProbeAddress, "health-probe-bind-address", ":8081", "Where to serve /healthz and /readyz; 0 turns them off")
	logLevel := flags.String("log-level", "info", "The least level that is logged: debug, info, warn or error")
	command.PreRunE = func(command *cobra.Command, _ []string) error { return startLogging(command, *logLevel) }
}

func startLogging(command *cobra.Command, logLevel string) error {
	var level slog.Level
	if err := level.UnmarshalText([]byte(logLevel)); err != nil {
		return fmt.Errorf("--log-level must be debug, info, warn or error: %w", err)
	}
	logger := logr.FromSlogHandler(slog.NewJSONHandler(command.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
	log.SetLogger(logger)
	klog.SetLogger(logger)
	return nil
}
