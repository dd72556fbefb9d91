package integration

import (
	"fmt"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

func verifications(t *testing.T, address string) float64 {
	t.Helper()
	count := gauge(t, address, "conseqa_verification_duration_seconds_count")
	if count == 0 {
		t.Fatal("the operator has counted no verification")
	}
	return count
}

// watchWork waits until the operator rests. What it returns fails the test if it has not rested since.
func watchWork(t *testing.T, tap *tap, address string) (wantNone func()) {
	t.Helper()
	work := func() string {
		return fmt.Sprint(verifications(t, address), " verifications and ", tap.writes.Load(), " writes")
	}
	var before string
	for now := work(); now != before; now = work() {
		before = now
		time.Sleep(quietPeriod / 2)
	}
	return func() {
		t.Helper()
		time.Sleep(quietPeriod)
		if after := work(); after != before {
			t.Errorf("churn took the operator from %s to %s", before, after)
		}
	}
}

func TestRealKindsCostOnlyWhatIsNamed(t *testing.T) {
	withOwnOperator(t)
	tap, address := startTap(t, nil), freeAddress(t)
	startProbed(t, tap.flag, "--settle-period=1h", "--metrics-secure=false", "--metrics-bind-address="+address)
	awaitWatches := func(want int64) {
		t.Helper()
		eventually(t, func() error {
			if got := tap.realOpen.Load(); got != want {
				return fmt.Errorf("%d requests for real kinds are open, want %d", got, want)
			}
			return nil
		})
	}
	single, first, second := readyShop(t), readyShop(t), readyShop(t)
	if got := tap.realRequests.Load(); got != 0 {
		t.Fatalf("%d requests for real kinds while none is named", got)
	}

	autoscaler := single.createReal(t, fmt.Sprintf(autoscalerManifest, 1))
	deployment := first.realizePool(t, "Deployment")
	workloads := []client.Object{deployment, single.realizePool(t, "StatefulSet"), second.realizePool(t, "Deployment")}
	awaitBasis(t, single.subscription, v1alpha1.FactMemberConcurrency, v1alpha1.BasisConfirmed)
	first.awaitPoolContradicted(t)
	second.awaitPoolContradicted(t)
	awaitWatches(3) // one for each kind, however many name it

	wantNoWork := watchWork(t, tap, address)
	for i := range 12 {
		// A pod is lost, comes back and turns ready.
		pods, ready := min(i%3, 1), i%3/2
		for _, workload := range workloads {
			report(t, workload, fmt.Sprintf(`replicas: %d, updatedReplicas: %[1]d, readyReplicas: %d, availableReplicas: %[2]d, `+
				`conditions: [{type: Available, status: %q, message: "round %d"}]`, pods, ready, []string{"False", "True"}[ready], i))
		}
		report(t, autoscaler, fmt.Sprintf("currentReplicas: %d, desiredReplicas: 1", pods))
	}
	wantNoWork()

	edit(t, single.pool, "{realizedBy: null}")
	remove(t, second.pool)
	await(t, single.pool, "Ready=True Conformant=absent")
	await(t, second.subscription, "Accepted=False:PoolNotFound")
	awaitWatches(1)
	remove(t, first.pool)
	awaitWatches(0)

	// What was known before the watch stopped is not believed after it.
	remove(t, deployment)
	create(t, first.pool)
	await(t, first.pool, "Conformant=Unknown:RealizationNotFound")
	awaitWatches(1)
}
