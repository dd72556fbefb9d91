package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
)

// Target is a workload as the user names it. With no Namespace, it is the only one of its name.
type Target struct {
	schema.GroupKind
	Namespace, Name string
}

var workloadAliases = map[string]schema.GroupKind{
	"deployment": deploymentKind, "deploy": deploymentKind, "statefulset": statefulSetKind, "sts": statefulSetKind,
	"rollout": rolloutKind, "ro": rolloutKind, "ksvc": knativeServiceKind, "kservice": knativeServiceKind,
	"service.serving.knative.dev": knativeServiceKind,
}

// ParseTarget reads KIND/NAME, or KIND NAME, as kubectl does.
func ParseTarget(args []string) (Target, error) {
	word, name, _ := strings.Cut(strings.Join(args, "/"), "/")
	resource, group, _ := strings.Cut(strings.ToLower(word), ".")
	singular := strings.TrimSuffix(resource, "s")
	kind := cmp.Or(workloadAliases[resource], workloadAliases[singular], workloadAliases[singular+"."+group])
	if kind.Empty() || name == "" || strings.Contains(name, "/") {
		return Target{}, fmt.Errorf("%q is not a workload: write deployment/NAME, statefulset/NAME, rollout/NAME or ksvc/NAME; files go after -f",
			strings.Join(args, " "))
	}
	return Target{GroupKind: kind, Name: name}, nil
}

func (f *Findings) workload(target Target) (*workload, error) {
	var found []v1alpha1.RealRef
	var others []string
	for _, ref := range f.refs[target.GroupKind] {
		switch {
		case f.workloads.byRef[ref] == nil || target.Namespace != "" && ref.Namespace != target.Namespace:
		case ref.Name == target.Name:
			found = append(found, ref)
		default:
			others = append(others, ref.Name)
		}
	}
	switch {
	case len(found) == 1:
		return f.workloads.byRef[found[0]], nil
	case len(found) > 1:
		return nil, fmt.Errorf("choose with -n among %s", text.List(found, v1alpha1.RealRef.String))
	}
	name := strings.TrimPrefix(target.Namespace+"/"+text.Word(target.Name), "/")
	return nil, fmt.Errorf("there is no %s %s%s", target.Kind, name, text.Suggest(target.Name, others))
}

// Narrow keeps only one workload's consumers, and the topics that they read.
func (f *Findings) Narrow(target Target) error {
	w, err := f.workload(target)
	if err != nil {
		return err
	}
	f.Consumers, f.topics.ofBrokers = f.bySubject[w.ref], nil
	return nil
}

// choose returns the workload's consumer that a recipe is for. The user's word makes one where none was found.
func (f *Findings) choose(w *workload, kind v1alpha1.Kind, topic string) (*Consumer, error) {
	fitting := slices.DeleteFunc(slices.Clone(f.bySubject[w.ref]), func(c *Consumer) bool {
		return c.Kind != kind || topic != "" && c.Topic != "" && c.Topic != topic
	})
	if slices.ContainsFunc(fitting, func(c *Consumer) bool { return c.Topic != fitting[0].Topic }) {
		return nil, fmt.Errorf("%s reads %s: choose one with --topic", w.ref, text.List(fitting, func(c *Consumer) string { return text.Word(c.Topic) }))
	}
	chosen := cmp.Or(append(fitting, &Consumer{Kind: kind, Subject: w.ref, workload: w, Clues: []string{"you named it"}})...)
	others := slices.DeleteFunc(slices.Clone(f.bySubject[w.ref]), func(other *Consumer) bool { return other == chosen || other.Kind != kind })
	if len(fitting) == 0 && len(others) > 0 {
		f.warn("--topic is %s, but only this was found: %s", text.Word(topic), others[0])
	}
	c := *chosen
	if c.Topic == "" && topic != "" {
		c.Topic, c.topic, c.topicGiven = topic, nil, true
		// A JetStream Consumer names no workload. If the topic has just one such, it is this one's.
		orphans := slices.DeleteFunc(slices.Clone(f.Consumers), func(other *Consumer) bool {
			return other.workload != nil || other.Topic != topic || other.Subject.Namespace != w.ref.Namespace
		})
		if len(orphans) == 1 {
			c.objects, c.Clues = slices.Concat(c.objects, orphans[0].objects), slices.Concat(c.Clues, orphans[0].Clues)
		}
	}
	if c.topic == nil {
		c.topic = f.topics.of(&c)
		c.DeclaredBy = f.declared.ofNamed(&c, others)
	}
	return &c, nil
}
