package draft

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/internal/evidence/lookup"
)

type workload struct {
	ref        v1alpha1.RealRef
	labels     map[string]scalar
	pod        metadata
	containers []*container
	// served means that a Service selects it.
	served bool
}

// bindable reports whether a pool's realizedBy can name it.
func (w *workload) bindable() bool {
	if w == nil {
		return false
	}
	kind := evidence.Lookup(w.ref.GroupKind)
	return kind != nil && kind.Realizes == v1alpha1.KindExecutionPool
}

type container struct {
	// Container is as check sees it, so it decides what can be bound.
	*lookup.Container
	// started also has the variables that a pod takes from its own labels and annotations.
	started    *lookup.Container
	configMaps lookup.ConfigMaps
	// settings are the names of all that it sets.
	settings []settingName
}

// values leaves out what cannot be seen, and what a sure value hides.
func (c *container) values(name string) []lookup.Value {
	found := c.started.Find(name, c.configMaps)
	settled := found.Settled()
	return slices.DeleteFunc(found.Values, func(v lookup.Value) bool { return v.Hidden() || settled && v.Doubt != "" })
}

// value is empty unless one of the workload's containers visibly sets the name.
func (w *workload) value(name string) string {
	for _, c := range w.containers {
		if values := c.values(name); len(values) > 0 {
			return strings.TrimSpace(values[0].Text)
		}
	}
	return ""
}

type workloads struct {
	all   []*workload
	byRef map[v1alpha1.RealRef]*workload
	// byLabel and behind find the workloads of a label, and of a Service.
	byLabel map[label][]*workload
	behind  map[inNamespace][]*workload
}

type label struct {
	namespace, key string
	value          scalar
}

type podTemplate[Pod any] struct {
	Metadata metadata `json:"metadata"`
	Spec     Pod      `json:"spec"`
}

type jobSpec[Pod any] struct {
	Template *podTemplate[Pod] `json:"template"`
}

type workloadManifest[Pod any] struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		Template     *podTemplate[Pod] `json:"template"`
		WorkloadRef  reference         `json:"workloadRef"`
		JobTargetRef jobSpec[Pod]      `json:"jobTargetRef"`
		JobTemplate  struct {
			Spec jobSpec[Pod] `json:"spec"`
		} `json:"jobTemplate"`
	} `json:"spec"`
}

func (m *workloadManifest[Pod]) template() *podTemplate[Pod] {
	return cmp.Or(m.Spec.Template, m.Spec.JobTargetRef.Template, m.Spec.JobTemplate.Spec.Template, &podTemplate[Pod]{})
}

func (f *Findings) readWorkloads() {
	ws := &workloads{byRef: map[v1alpha1.RealRef]*workload{}, byLabel: map[label][]*workload{}, behind: map[inNamespace][]*workload{}}
	f.workloads = ws
	configMaps := f.readConfigMaps()
	each(f, func(ref v1alpha1.RealRef, m *workloadManifest[lookup.PodSpec]) {
		// A Knative Service stands for the Deployments of its revisions.
		if slices.ContainsFunc(m.Metadata.OwnerReferences, func(owner reference) bool { return owner.Kind == "Revision" }) {
			return
		}
		if lender := ws.byRef[beside(ref, deploymentKind, m.Spec.WorkloadRef.Name)]; lender != nil {
			lender.ref, ws.byRef[ref] = ref, lender
			return
		}
		w := f.newWorkload(ref, m.template(), func(name string, _ bool) (*lookup.ConfigMap, bool) {
			return configMaps[inNamespace{ref.Namespace, name}], true
		})
		w.labels = m.Metadata.Labels
		ws.add(w)
	}, workloadKinds...)
	each(f, ws.addService, serviceKind)
}

func (f *Findings) readConfigMaps() map[inNamespace]*lookup.ConfigMap {
	configMaps := map[inNamespace]*lookup.ConfigMap{}
	each(f, func(ref v1alpha1.RealRef, m *struct {
		Data map[string]string `json:"data"`
	}) {
		configMaps[inNamespace{ref.Namespace, ref.Name}] = lookup.NewConfigMap(ref.Name, m.Data, &sync.Map{})
	}, configMapKind)
	return configMaps
}

func (f *Findings) newWorkload(ref v1alpha1.RealRef, template *podTemplate[lookup.PodSpec], configMaps lookup.ConfigMaps) *workload {
	w := &workload{ref: ref, pod: template.Metadata}
	pod, fields := template.Spec.Pod(), podFields(f.input.Real[ref])
	for i, written := range template.Spec.Containers {
		found, obstacle := pod.Container(written.Name)
		if found == nil {
			f.warn("%s %s", ref, obstacle)
			continue
		}
		c := &container{Container: found, started: withValues(found, fields[i]), configMaps: configMaps}
		for _, name := range found.Names(configMaps) {
			c.settings = append(c.settings, newSettingName(name))
		}
		w.containers = append(w.containers, c)
	}
	return w
}

func (ws *workloads) add(w *workload) {
	ws.all, ws.byRef[w.ref] = append(ws.all, w), w
	for key, value := range w.pod.Labels {
		has := label{w.ref.Namespace, key, value}
		ws.byLabel[has] = append(ws.byLabel[has], w)
	}
}
