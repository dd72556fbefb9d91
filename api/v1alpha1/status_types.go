package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Status is what every kind reports.
type Status struct {
	// observedGeneration is the metadata.generation that was verified.
	// It is -1 until the operator has seen the object.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// conditions hold the verdict. Ready is on every kind. Subscriptions and Routers
	// add Accepted, Serialized and Ordered; Topics and pools add DependentsReady;
	// Topics add RetrySafe; realizedBy or settings add Conformant. While Ready is False there
	// is also Reconciling, and after the settle period Stalled in its place.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// facts are what the real objects say of this object's declared facts.
	// +optional
	// +listType=map
	// +listMapKey=fact
	Facts []Finding `json:"facts,omitempty"`

	// SpecTooLarge is set by MeasureSpec, and never stored.
	SpecTooLarge bool `json:"-"`
}

// Finding is what a real object says of one declared fact.
type Finding struct {
	// fact is the declared fact, named as in a premise.
	Fact Fact `json:"fact"`

	// basis is Confirmed, Contradicted or, when the object says nothing, Declared.
	Basis Basis `json:"basis"`

	// message says what was found.
	Message string `json:"message"`
}

// DependencyStatus is the status of a Topic or ExecutionPool.
type DependencyStatus struct {
	Status `json:",inline"`

	// dependents is how many Subscriptions and Routers use this object.
	// +optional
	Dependents int32 `json:"dependents"`

	// dependentsNotReady is how many of them are not Ready.
	// +optional
	DependentsNotReady int32 `json:"dependentsNotReady"`
}

// BoundaryStatus is the status of a Subscription or Router.
type BoundaryStatus struct {
	Status `json:",inline"`

	// guarantees are what holds, whether or not it is required.
	// +optional
	// +listType=atomic
	Guarantees []Guarantee `json:"guarantees,omitempty"`

	// proofs has one entry for each requirement, in the spec's order.
	// +optional
	// +listType=map
	// +listMapKey=name
	Proofs []Proof `json:"proofs,omitempty"`

	// observed is what the spans in observedBy come to: Violated, NoData, or Quiet, which
	// confirms nothing. NoData does not fail Ready. The object's Observation says more.
	// +optional
	Observed ObservedState `json:"observed,omitempty"`

	// summary holds text for kubectl get. Programs should read the other fields.
	// +optional
	Summary Summary `json:"summary,omitzero"`
}

// Summary is text for the columns of kubectl get.
type Summary struct {
	// key is the key of the Serialized and Ordered requirements or, with none, of
	// the guarantee.
	// +optional
	Key string `json:"key,omitempty"`

	// confirmed reads "2/6" when the proofs rest on six distinct premises, of which
	// real objects confirm two.
	// +optional
	Confirmed string `json:"confirmed,omitempty"`
}

// Guarantee is a property that holds. With neither key nor keyFrom, Serialized
// and Ordered hold for all invocations.
type Guarantee struct {
	// property is Serialized, Ordered, Deduplicated or Retried.
	Property Property `json:"property"`

	// key is what it holds by, when that is the same in every admitted schema.
	// +optional
	Key Tuple `json:"key,omitempty"`

	// keyFrom is Grouping when it holds by a grouping whose paths differ by schema.
	// +optional
	KeyFrom KeySource `json:"keyFrom,omitempty"`
}

// Verdict is the outcome for one requirement. Neither Refused nor Unproven says
// that a violation has happened.
type Verdict string

// The verdicts.
const (
	// VerdictProven means that the requirement follows from its premises.
	VerdictProven Verdict = "Proven"
	// VerdictUnproven means that facts are missing.
	VerdictUnproven Verdict = "Unproven"
	// VerdictRefused means that a fact is in the way.
	VerdictRefused Verdict = "Refused"
)

// Proof is the verdict on one requirement, with what it rests on or lacks.
type Proof struct {
	// name is the name of the requirement.
	Name string `json:"name"`

	// property is the property of the requirement.
	Property Property `json:"property"`

	// verdict is Proven, Unproven (facts are missing) or Refused (a fact is in the
	// way). Neither of the last two says that a violation has happened.
	Verdict Verdict `json:"verdict"`

	// waivedUntil is the last day of the waiver that accepts any other verdict.
	// +optional
	WaivedUntil Day `json:"waivedUntil,omitempty"`

	// premises are exactly the facts that a Proven verdict used. Of an entity's other
	// boundaries, each fact is listed only for the one where it is least certain.
	// +optional
	// +listType=atomic
	Premises []Premise `json:"premises,omitempty"`

	// obstacles are everything that stands in the way of any other verdict.
	// +optional
	// +listType=atomic
	Obstacles []Obstacle `json:"obstacles,omitempty"`
}

// Fact names a declaration that a proof can rest on.
type Fact string

// The facts.
const (
	FactGrouping          Fact = "Grouping"
	FactOrdering          Fact = "Ordering"
	FactMessageIdentity   Fact = "MessageIdentity"
	FactDelivery          Fact = "Delivery"
	FactDeduplication     Fact = "Deduplication"
	FactMemberAssignment  Fact = "MemberAssignment"
	FactMemberConcurrency Fact = "MemberConcurrency"
	FactLaneAssignment    Fact = "LaneAssignment"
	FactLaneConcurrency   Fact = "LaneConcurrency"
	FactHandover          Fact = "Handover"
	FactNoOvertaking      Fact = "NoOvertaking"
	FactRedelivery        Fact = "Redelivery"
	FactKeyPlacement      Fact = "KeyPlacement"
)

// Facts lists every fact, in the order in which status lists them.
var Facts = []Fact{
	FactGrouping, FactOrdering, FactMessageIdentity, FactDelivery, FactDeduplication, FactMemberAssignment,
	FactMemberConcurrency, FactLaneAssignment, FactLaneConcurrency, FactHandover, FactNoOvertaking, FactRedelivery, FactKeyPlacement,
}

// Compare orders facts as Facts does.
func (f Fact) Compare(other Fact) int { return slices.Index(Facts, f) - slices.Index(Facts, other) }

// Field is the path of the field that declares the fact on an object of the kind.
func (f Fact) Field(kind Kind) string {
	switch {
	case f == FactMemberAssignment && kind == KindRouter:
		return "spec.routing.memberAssignment"
	case f == FactHandover && kind == KindSubscription:
		return "spec.dispatch.poolRef"
	case f == FactHandover && kind == KindRouter:
		return "spec.poolRef"
	}
	return factFields[f]
}

var factFields = map[Fact]string{
	FactGrouping:          "spec.grouping",
	FactOrdering:          "spec.ordering",
	FactMessageIdentity:   "spec.messageIdentity",
	FactDelivery:          "spec.delivery",
	FactDeduplication:     "spec.deduplication",
	FactMemberAssignment:  "spec.dispatch.routing.memberAssignment",
	FactMemberConcurrency: "spec.memberConcurrency",
	FactLaneAssignment:    "spec.dispatch.lanes.assignment",
	FactLaneConcurrency:   "spec.dispatch.lanes.concurrency",
	FactHandover:          "spec.handover",
	FactNoOvertaking:      "spec.dispatch.onFailure",
	FactRedelivery:        "spec.dispatch.onFailure",
	FactKeyPlacement:      "spec.keyPlacement",
}

// Basis is why a fact is believed.
type Basis string

// The bases.
const (
	// BasisAssumed is an obligation that nobody has declared to be met.
	BasisAssumed Basis = "Assumed"
	// BasisDeclared is a fact that a spec states.
	BasisDeclared Basis = "Declared"
	// BasisConfirmed is a declared fact that a real object bears out.
	BasisConfirmed Basis = "Confirmed"
	// BasisContradicted is a fact that a real object or a witness denies. No proof rests on one.
	BasisContradicted Basis = "Contradicted"
)

// WeakestBasis is the basis of the proof's least certain premise.
func (p *Proof) WeakestBasis() Basis {
	weakest := BasisConfirmed
	for _, premise := range p.Premises {
		if premise.Basis == BasisAssumed {
			return BasisAssumed
		} else if premise.Basis != BasisConfirmed {
			weakest = BasisDeclared
		}
	}
	return weakest
}

// CountBasis is how many of the premises have the basis.
func CountBasis(premises []Premise, basis Basis) (count int) {
	for _, premise := range premises {
		if premise.Basis == basis {
			count++
		}
	}
	return count
}

// Premise is a fact that a proof rests on.
type Premise struct {
	// fact is Grouping, Ordering, MessageIdentity, Delivery, Deduplication,
	// MemberAssignment, MemberConcurrency, LaneAssignment, LaneConcurrency, Handover,
	// NoOvertaking, Redelivery or KeyPlacement.
	Fact Fact `json:"fact"`

	// basis is Confirmed (a real object bears it out), Declared (a spec states it)
	// or Assumed (the field is omitted).
	Basis Basis `json:"basis"`

	// objectRef is the object that the fact is about.
	ObjectRef ObjectRef `json:"objectRef"`
}

// Obstacle is something that stands in the way of a proof.
type Obstacle struct {
	// reason is a name from the catalogue of reasons.
	Reason Reason `json:"reason"`

	// objectRef is the object to look at.
	ObjectRef ObjectRef `json:"objectRef"`

	// field is the path of the field to look at.
	Field string `json:"field"`

	// message says what is wrong, and how to fix it.
	Message string `json:"message"`
}
