// Command demo runs the operator on a throwaway control plane and walks through
// the checkout sample. Run it from the repository's root, by make demo or make sandbox.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"conseqa.dev/conseqa-operator/test/harness"
)

const operatorPath = "bin/conseqa-operator"

var errInterrupted = errors.New("interrupted")

func main() {
	// Not the default set, where controller-runtime registers a -kubeconfig.
	flags := flag.NewFlagSet("demo", flag.ExitOnError)
	sandbox := flags.Bool("sandbox", false, "apply the sample, then keep the cluster up until interrupted")
	_ = flags.Parse(os.Args[1:]) // It exits on an error.
	if err := run(*sandbox); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(sandbox bool) (err error) {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		<-signals
		cancel(errInterrupted)
	}()

	fmt.Println("# Starting etcd, kube-apiserver, the operator and the observer on loopback.")
	cluster, err := harness.Start(harness.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()

	otlpEndpoint, err := startProduct(ctx, cluster, cancel)
	if err != nil {
		return err
	}
	if sandbox {
		return keepUp(ctx, cluster, otlpEndpoint)
	}
	if err := play(ctx, cluster, proveSample, breakAndFix, driftAndFix, denyBadEdit); err != nil {
		return err
	}
	return catchConsumer(ctx, cluster, otlpEndpoint)
}
