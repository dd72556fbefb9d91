package integration

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	eventsv1 "k8s.io/api/events/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// awaitEvents waits until the object's Events, oldest first, are exactly these.
func awaitEvents(t *testing.T, object v1alpha1.Object, want ...string) {
	t.Helper()
	eventually(t, func() error {
		var events eventsv1.EventList
		must(t, cluster.Client.List(t.Context(), &events, client.InNamespace(object.GetNamespace())))
		slices.SortFunc(events.Items, func(a, b eventsv1.Event) int { return a.EventTime.Compare(b.EventTime.Time) })
		var got []string
		for _, event := range events.Items {
			if event.Regarding.UID != object.GetUID() {
				continue
			}
			summary := event.Type + " " + event.Reason
			if event.Series != nil {
				summary += " repeatedly"
			}
			got = append(got, summary)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			return fmt.Errorf("%s: Events (-want +got):\n%s", object.Ref(), diff)
		}
		return nil
	})
}

func TestOneEventForEachChangeOfReady(t *testing.T) {
	withSharedOperator(t)
	const ready, lost = "Normal Verified", "Warning ConcurrencyNotSerial"
	s := newShop(t)

	// A first verdict of not Ready is normal while an apply is under way, and gives none.
	create(t, s.router)
	await(t, s.router, "Ready=False:PoolNotFound")
	create(t, s.pool)
	awaitEvents(t, s.router, ready)

	edit(t, s.pool, "{memberConcurrency: {limit: 4}}")
	awaitEvents(t, s.router, ready, lost)

	// Nor does another reason, or stalling.
	edit(t, s.pool, "{memberConcurrency: {limit: 1}, handover: None}")
	await(t, s.router, "Ready=False:HandoverNotExclusive Stalled=True")
	edit(t, s.pool, "{handover: Lease}")
	awaitEvents(t, s.router, ready, lost, ready)

	// Nor does a new generation that stays Ready.
	edit(t, s.router, "{boundary: {input: other}}")
	await(t, s.router, "Ready=True")
	edit(t, s.pool, "{memberConcurrency: {limit: 4}}")
	awaitEvents(t, s.router, ready, lost, ready, lost)
	awaitEvents(t, s.pool, ready)
}
