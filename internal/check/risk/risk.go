// Package risk ranks what is at risk among the objects of a cluster, worst first.
package risk

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/workqueue"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/verify"
)

// Level is how much is at risk.
type Level string

// The levels.
const (
	// Violated: spans show that a fact does not hold. The proofs that its consumer still has are ranked with it.
	Violated Level = "Violated"
	// Failing: a requirement is not Proven, or the object is not Ready for another cause.
	Failing Level = "Failing"
	// NotChecked: RBAC hides what the verdict rests on.
	NotChecked Level = "NotChecked"
	Waived     Level = "Waived"
	// Assumed: the proof rests on a fact that nobody declared.
	Assumed Level = "Assumed"
	// Unbound: it rests on a declaration that is held against no real object.
	Unbound Level = "Unbound"
	// Unobserved: no spans are held against it.
	Unobserved Level = "Unobserved"
	// NoRequirements: a consumer is declared, and nothing is asked of it.
	NoRequirements Level = "NoRequirements"
	// Observed: the proof is bound, and spans arrive that deny none of it.
	Observed Level = "Observed"
)

var worstFirst = []Level{Violated, Failing, NotChecked, Waived, Assumed, Unbound, Unobserved, NoRequirements, Observed}

// Entry is one requirement, or one thing about a whole object.
type Entry struct {
	Level Level `json:"level"`
	// Group is the value of the label that the report is grouped by.
	Group       string              `json:"group,omitempty"`
	Object      v1alpha1.ObjectRef  `json:"objectRef"`
	Requirement string              `json:"requirement,omitempty"`
	Message     string              `json:"message"`
	WaivedUntil v1alpha1.Day        `json:"waivedUntil,omitempty"`
	Obstacles   []v1alpha1.Obstacle `json:"obstacles,omitempty"`

	// confirmed is the share of a proof's premises that real objects confirm. Without the tag, YAML would show it.
	confirmed float64 `json:"-"`
}

// Consumer is a workload that consumes, and has no declaration.
type Consumer struct {
	Group     string `json:"group,omitempty"`
	Namespace string `json:"namespace"`
	// Workload reads "Deployment order-worker-canary".
	Workload string `json:"workload"`
	// Sign is what gave it away.
	Sign string `json:"sign"`
	// Labels are the workload's.
	Labels labels.Set `json:"-"`
}

// Coverage counts how much is known.
type Coverage struct {
	// Declared counts the Subscriptions and Routers, and Observed those whose spans arrive.
	Declared     int `json:"declared"`
	Undeclared   int `json:"undeclared,omitempty"`
	Observed     int `json:"observed"`
	Requirements int `json:"requirements"`
	Proven       int `json:"proven"`
	Premises     int `json:"premises"`
	Confirmed    int `json:"confirmed"`
}

func (c *Coverage) add(other Coverage) {
	c.Declared += other.Declared
	c.Observed += other.Observed
	c.Requirements += other.Requirements
	c.Proven += other.Proven
	c.Premises += other.Premises
	c.Confirmed += other.Confirmed
}

// Report is all that is at risk.
type Report struct {
	GroupedBy string `json:"groupedBy,omitempty"`
	// Entries are worst first within a group, and the group with the worst entry is first.
	Entries    []Entry    `json:"risks"`
	Undeclared []Consumer `json:"undeclared,omitempty"`
	Coverage   Coverage   `json:"coverage"`
}

// Passed reports whether every object is known to be Ready.
func (r *Report) Passed() bool {
	return !slices.ContainsFunc(r.Entries, func(e Entry) bool { return e.Level == Failing || e.Level == NotChecked })
}

// Empty reports whether the scope holds no consumer, and nothing else that is at risk.
func (r *Report) Empty() bool { return len(r.Entries) == 0 && len(r.Undeclared) == 0 }

// Scope says what a report is about.
type Scope struct {
	// Namespace is empty for all.
	Namespace string
	Selector  labels.Selector
	// GroupBy is the key of a label, or empty.
	GroupBy string
	// HidesTopic reports whether a Topic may exist without being in the verifier.
	HidesTopic func(v1alpha1.ObjectRef) bool
}

func (s Scope) holds(namespace string, own labels.Set) bool {
	return (s.Namespace == "" || s.Namespace == namespace) && s.Selector.Matches(own)
}

// Build reports on those of the verifier's objects, and of the undeclared consumers, that are in scope.
func Build(verifier *verify.Verifier, scope Scope, undeclared []Consumer) *Report {
	objects := slices.DeleteFunc(slices.Collect(verifier.Objects().All()), func(object v1alpha1.Object) bool {
		return !scope.holds(object.GetNamespace(), object.GetLabels())
	})
	entries, counts := make([][]Entry, len(objects)), make([]Coverage, len(objects))
	workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), len(objects), func(i int) {
		entries[i], counts[i] = assess(verifier, objects[i], scope)
	}, workqueue.WithChunkSize(64))

	r := &Report{GroupedBy: scope.GroupBy, Entries: []Entry{}}
	for i, object := range objects {
		r.Coverage.add(counts[i])
		for _, entry := range entries[i] {
			entry.Object, entry.Group = object.Ref(), object.GetLabels()[scope.GroupBy]
			r.Entries = append(r.Entries, entry)
		}
	}
	sortEntries(r.Entries)
	for _, consumer := range undeclared {
		if scope.holds(consumer.Namespace, consumer.Labels) {
			consumer.Group = consumer.Labels[scope.GroupBy]
			r.Undeclared = append(r.Undeclared, consumer)
		}
	}
	slices.SortFunc(r.Undeclared, func(a, b Consumer) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Workload, b.Workload))
	})
	r.Coverage.Undeclared = len(r.Undeclared)
	return r
}

func sortEntries(entries []Entry) {
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(slices.Index(worstFirst, a.Level)-slices.Index(worstFirst, b.Level),
			cmp.Compare(a.WaivedUntil, b.WaivedUntil), cmp.Compare(a.confirmed, b.confirmed), a.Object.Compare(b.Object))
	})
	worst := map[string]int{}
	for i, entry := range slices.Backward(entries) {
		worst[entry.Group] = i
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return worst[a.Group] - worst[b.Group] })
}
