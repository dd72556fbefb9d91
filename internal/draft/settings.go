package draft

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence/lookup"
)

const mostSettings = 16

// placement is a recipe's setting, pointed at one of the user's objects.
type placement struct {
	v1alpha1.Setting
	in v1alpha1.RealRef
	// set means that the object sets it.
	set bool
	// sure means that the object has the last word. It has not where code may set the value, or a shell's script may drop it.
	sure bool
}

func (p placement) isBoundBy(setting v1alpha1.Setting) bool {
	return sameName(setting, p.Setting) && ptr.Equal(setting.ObjectRef, p.ObjectRef) && cmp.Or(setting.Container, p.Container) == p.Container
}

func sameName(a, b v1alpha1.Setting) bool {
	return a.Fact == b.Fact && a.JSONPath == b.JSONPath && lettersOf(a.Name) == lettersOf(b.Name)
}

// place gives none where there is no object to look in. Only a producers' setting can have several.
func (f *Findings) place(setting v1alpha1.Setting, c *Consumer) []placement {
	switch {
	case setting.JSONPath != "":
		return f.placeInObject(setting, c)
	case setting.ObjectRef != nil:
		return f.placeInProducers(setting, c)
	case !c.workload.bindable() || len(c.workload.containers) == 0:
		return nil
	}
	// With no better sign, the first container is the application, as it is to kubectl.
	chosen := cmp.Or(c.container, c.workload.containers[0])
	for _, candidate := range slices.Concat([]*container{chosen}, c.workload.containers) {
		if candidate.spelling(setting.Name) != "" {
			chosen = candidate
			break
		}
	}
	return []placement{chosen.place(setting, c.Subject)}
}

func (f *Findings) placeInObject(setting v1alpha1.Setting, c *Consumer) []placement {
	kind := kindOf(setting.ObjectRef)
	ref, _ := c.object(kind)
	if kind == streamKind && c.topic != nil && c.topic.object != nil {
		ref = c.topic.object.ref
	}
	// An application that subscribes in its code has no Subscription to name the Component.
	if only := f.pubSubComponents(c.workload); kind == daprComponentKind && ref.Name == "" && len(only) == 1 {
		ref = only[0]
	}
	encoded := f.input.Real[ref]
	if encoded == nil || ref.GroupKind != kind || ref.Namespace != c.Subject.Namespace {
		return nil
	}
	setting.ObjectRef = settingRef(ref)
	switch setting.JSONPath {
	case ".spec.broker", ".spec.topic":
		setting.Equals = new(c.Topic)
	case ".spec.pubsubname":
		component, _ := c.object(daprComponentKind)
		setting.Equals = new(component.Name)
	}
	return []placement{{Setting: setting, in: ref, set: len(lookup.AtPath(encoded, setting.JSONPath).Values) > 0, sure: true}}
}

// placeInProducers leaves out one that does not set it, since nothing shows which client's default it has.
func (f *Findings) placeInProducers(setting v1alpha1.Setting, c *Consumer) (placements []placement) {
	for _, w := range f.workloads.all {
		if w.ref.Namespace != c.Subject.Namespace || !w.bindable() {
			continue
		}
		mayRead := w == c.workload || slices.ContainsFunc(f.bySubject[w.ref], func(own *Consumer) bool { return own.Topic == "" || own.Topic == c.Topic })
		setting.ObjectRef = settingRef(w.ref)
		for _, candidate := range w.containers {
			if candidate.spelling(setting.Name) != "" && candidate.writes(c.Topic, mayRead) {
				placements = append(placements, candidate.place(setting, w.ref))
			}
		}
	}
	return placements
}

func (c *container) place(setting v1alpha1.Setting, workload v1alpha1.RealRef) placement {
	written := c.spelling(setting.Name)
	// Even the only container is named, or a sidecar would cost the proof.
	setting.Name, setting.Container = cmp.Or(written, setting.Name), c.Name
	return placement{Setting: setting, in: workload, set: written != "", sure: c.Find(setting.Name, c.configMaps).Settled()}
}

func settingRef(ref v1alpha1.RealRef) *v1alpha1.SettingObjectRef {
	return &v1alpha1.SettingObjectRef{APIGroup: ref.Group, Kind: ref.Kind, Name: v1alpha1.ObjectName(ref.Name)}
}

// spelling is the name under which the container sets a setting, or empty. Images often put a prefix on
// a client's dotted names, as in KAFKA_AUTO_OFFSET_RESET.
func (c *container) spelling(name string) string {
	letters, prefixed := lettersOf(name), ""
	for _, own := range c.settings {
		switch {
		case !strings.HasSuffix(own.letters, letters):
		case own.written == name, own.letters == "no"+letters, own.letters == letters && c.Find(name, c.configMaps).Settled():
			return name
		case strings.Contains(name, "."):
			prefixed = cmp.Or(prefixed, own.written)
		}
	}
	return prefixed
}

// recognise lists those of the recipes' settings that the consumer's objects set, for its pool and for its boundary.
func (f *Findings) recognise(all []*recipe, c *Consumer) (pool, boundary []v1alpha1.Setting) {
	keep := func(kept []v1alpha1.Setting, from *document) []v1alpha1.Setting {
		for _, setting := range from.object.Settings() {
			for _, p := range f.place(setting, c) {
				at := slices.IndexFunc(kept, func(other v1alpha1.Setting) bool { return sameName(other, p.Setting) })
				// The recipe that has the very name knows its default best.
				if exact := p.Name == setting.Name; p.set && at >= 0 && exact {
					kept[at] = p.Setting
				} else if p.set && at < 0 && len(kept) < mostSettings {
					kept = append(kept, p.Setting)
				}
			}
		}
		return kept
	}
	for _, r := range all {
		if r.boundary.object.Ref().Kind == c.Kind {
			pool, boundary = keep(pool, r.pool), keep(boundary, r.boundary)
		}
	}
	return pool, boundary
}
