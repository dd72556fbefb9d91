package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"conseqa.dev/conseqa-operator/test/harness"
)

// startProduct runs the operator, with its webhook, and the observer. It returns the URL that takes spans.
// If either program ends, it calls fail.
func startProduct(ctx context.Context, cluster *harness.Cluster, fail context.CancelCauseFunc) (otlpEndpoint string, err error) {
	start := func(name string, args ...string) error {
		probeAddress, err := harness.FreeAddress()
		if err != nil {
			return err
		}
		command := exec.Command(operatorPath, append(args, "--health-probe-bind-address="+probeAddress, "--log-level=warn")...)
		command.Stderr = os.Stderr
		process, err := cluster.Run(command)
		if err != nil {
			return fmt.Errorf("start the %s: %w", name, err)
		}
		go func() {
			<-process.Done()
			fail(fmt.Errorf("the %s ended", name))
		}()
		return awaitReady(ctx, name, probeAddress)
	}

	webhookAddress, err := harness.FreeAddress()
	if err != nil {
		return "", err
	}
	if err := cluster.InstallWebhook(webhookAddress); err != nil {
		return "", fmt.Errorf("install the webhook: %w", err)
	}
	if err := start("operator", append([]string{"run"}, harness.WebhookFlags(webhookAddress)...)...); err != nil {
		return "", err
	}
	observerAddress, err := harness.FreeAddress()
	if err != nil {
		return "", err
	}
	return "http://" + observerAddress, start("observer", "run", "observer", "--listen", observerAddress)
}

// awaitReady waits as a Service would. Before then, the webhook admits edits without judging them.
func awaitReady(ctx context.Context, name, probeAddress string) error {
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		reply, err := http.Get("http://" + probeAddress + "/readyz")
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK, nil
	})
	if err != nil {
		return fmt.Errorf("wait for the %s: %w", name, cmp.Or(context.Cause(ctx), err))
	}
	return nil
}
