package draft

import (
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

type serviceManifest struct {
	Spec struct {
		Selector map[string]scalar `json:"selector"`
	} `json:"spec"`
}

func (ws *workloads) addService(ref v1alpha1.RealRef, m *serviceManifest) {
	// Starting from the rarest label keeps this fast where all workloads share one.
	candidates := ws.all
	for key, value := range m.Spec.Selector {
		if having := ws.byLabel[label{ref.Namespace, key, value}]; len(having) <= len(candidates) {
			candidates = having
		}
	}
	for _, w := range candidates {
		if w.selectedBy(m.Spec.Selector) {
			key := inNamespace{ref.Namespace, ref.Name}
			w.served, ws.behind[key] = true, append(ws.behind[key], w)
		}
	}
}

func (w *workload) selectedBy(selector map[string]scalar) bool {
	for key, value := range selector {
		if w.pod.Labels[key] != value {
			return false
		}
	}
	return len(selector) > 0
}

// at lists the workloads that answer to a host name, such as orders or orders.shop.svc, in the namespace.
func (ws *workloads) at(namespace, host string) []*workload {
	parts := strings.Split(host, ".")
	if len(parts) > 1 && parts[1] != namespace {
		return nil
	}
	if w := ws.byRef[v1alpha1.RealRef{GroupKind: knativeServiceKind, Namespace: namespace, Name: parts[0]}]; w != nil {
		return []*workload{w}
	}
	return ws.behind[inNamespace{namespace, parts[0]}]
}
