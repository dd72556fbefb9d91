package integration

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/test/fixture"
	"conseqa.dev/conseqa-operator/test/harness"
)

// unreadableKinds are served by every cluster, and are not in the operator's role.
var unreadableKinds = map[string]string{
	"":                          "Pod PodTemplate ReplicationController LimitRange ResourceQuota ServiceAccount PersistentVolumeClaim Event",
	"apps":                      "ReplicaSet ControllerRevision",
	"batch":                     "Job CronJob",
	"coordination.k8s.io":       "Lease",
	"discovery.k8s.io":          "EndpointSlice",
	"networking.k8s.io":         "Ingress NetworkPolicy",
	"policy":                    "PodDisruptionBudget",
	"rbac.authorization.k8s.io": "Role RoleBinding",
	"storage.k8s.io":            "CSIStorageCapacity",
}

func TestRefusedKindsCostFewRequestsHoweverManyAreNamed(t *testing.T) {
	withOwnOperator(t)
	var requests atomic.Int64
	counted := proxyOperator(t, cluster, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodGet {
			requests.Add(1)
		}
		server.ServeHTTP(w, r)
	})
	operator, err := launchOperator(cluster, counted, "--settle-period=1h")
	must(t, err)
	t.Cleanup(operator.Kill)

	namespace, wanted := newNamespace(t), map[*v1alpha1.ExecutionPool]string{}
	poolReading := func(group, kind string) *v1alpha1.ExecutionPool {
		pool := fixture.NewShop().Pool
		pool.Namespace, pool.Name = namespace, strings.ToLower(kind)
		pool.Spec.Settings = []v1alpha1.Setting{{
			Fact: v1alpha1.FactMemberConcurrency, JSONPath: ".spec.threads", ObjectRef: &v1alpha1.SettingObjectRef{APIGroup: group, Kind: kind, Name: "app"},
		}}
		create(t, pool)
		return pool
	}
	for group, kinds := range unreadableKinds {
		for kind := range strings.FieldsSeq(kinds) {
			wanted[poolReading(group, kind)] = "Ready=False:RealizationForbidden"
		}
	}
	for i := range 40 {
		wanted[poolReading("refused.conseqa.test", fmt.Sprint("Missing", i))] = "Ready=False:KindNotInstalled"
	}
	late := poolReading("refused.conseqa.test", "Late")
	wanted[late] = "Ready=False:KindNotInstalled"
	for pool, status := range wanted {
		await(t, pool, status)
	}

	// A round, every two seconds, is two requests for discovery and two for each of four kinds. Rounds at either end count whole.
	start, before := time.Now(), requests.Load()
	time.Sleep(6 * time.Second)
	made := requests.Load() - before
	if limit := 10 * int64(time.Since(start)/(2*time.Second)+2); made > limit {
		t.Errorf("%d requests at rest, want at most %d", made, limit)
	}

	// A kind that arrives still gets its turn.
	definition := harness.RealCRD("refused.conseqa.test", "Late", "lates", "v1")
	must(t, installRealCRDs(definition))
	defer remove(t, definition)
	await(t, late, "Ready=False:RealizationForbidden")
}
