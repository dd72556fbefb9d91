package verify

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
	"conseqa.dev/conseqa-operator/internal/verify/snapshot"
)

// summaryKeyLimit keeps the table of kubectl get readable.
const summaryKeyLimit = 48

func (v *Verifier) boundaryStatus(boundary v1alpha1.Boundary) v1alpha1.BoundaryStatus {
	c := v.Chain(boundary)
	required := boundary.Required()
	proofs, standing := c.proveAll()
	status := v1alpha1.BoundaryStatus{Proofs: proofs}
	conditions := append(make([]metav1.Condition, 0, 5), c.acceptedCondition(), c.readyCondition(proofs, standing))
	var guaranteedKey v1alpha1.KeyFields
	for _, property := range c.Properties() {
		offer := c.Offer(property)
		if offer.holds() {
			status.Guarantees = append(status.Guarantees, c.guarantee(offer))
			standing.Deduplicated = standing.Deduplicated || property == v1alpha1.PropertyDeduplicated
			if !offer.Omitted() {
				guaranteedKey = offer.KeyFields
			}
		}
		if property.Keyed() {
			conditions = append(conditions, c.propertyCondition(offer, required, status.Proofs))
		}
	}
	status.Status = c.conformance().status(conditions...)
	status.Summary.Confirmed = confirmedText(status.Proofs)
	status.Summary.Key = text.Clip(cmp.Or(c.requiredKeysText(required), c.KeyText(guaranteedKey)), summaryKeyLimit)
	if boundary.Observed() != nil {
		status.Observed = v.Observation(boundary).StateAt(v.now)
	}
	standing.Ready = status.Ready()
	v.objects.Standing(c.Ref).Store(standing)
	return status
}

func (c *Chain) acceptedCondition() metav1.Condition {
	if !c.Accepted() {
		return failed(v1alpha1.ConditionAccepted, "", c.Rejections)
	}
	return condition(v1alpha1.ConditionAccepted, metav1.ConditionTrue, v1alpha1.ReasonAccepted, "It fits the objects that it names.")
}

func (c *Chain) readyCondition(proofs []v1alpha1.Proof, standing *snapshot.Standing) metav1.Condition {
	shortfalls := c.shortfalls(proofs, standing)
	if len(proofs) == 0 {
		return readyUnless(shortfalls, v1alpha1.ReasonNoRequirements, "Nothing is required, so nothing was proven.")
	}
	return readyUnless(shortfalls, v1alpha1.ReasonVerified, text.Count(len(proofs), "requirement")+" proven"+c.extent())
}

// propertyCondition reports the worst verdict among the requirements of the
// offer's property or, with none, that of the offer.
func (c *Chain) propertyCondition(offer Offer, required []v1alpha1.Requirement, proofs []v1alpha1.Proof) metav1.Condition {
	property := offer.Property
	isAbout := func(r v1alpha1.Requirement) bool { return r.Property == property }
	if !slices.ContainsFunc(required, isAbout) {
		unasked, proof := c.unasked(offer, required, proofs)
		required, proofs = []v1alpha1.Requirement{unasked}, []v1alpha1.Proof{proof}
	}
	var claims, assumed []string
	worst := -1
	for i, proof := range proofs {
		switch {
		case !isAbout(required[i]):
		case proof.Verdict == v1alpha1.VerdictProven:
			claims = appendNew(claims, c.ClaimOf(required[i]))
			for _, premise := range proof.Premises {
				if premise.Basis == v1alpha1.BasisAssumed {
					assumed = appendNew(assumed, string(premise.Fact))
				}
			}
		case worst < 0 || proof.Verdict == v1alpha1.VerdictRefused && proofs[worst].Verdict != v1alpha1.VerdictRefused:
			worst = i
		}
	}
	if worst >= 0 {
		return c.unprovenCondition(required[worst], proofs[worst])
	}
	message := text.List(claims, strings.Clone) + c.extent()
	if assumed != nil {
		message += " Assumed, not declared: " + text.And(assumed) + "."
	}
	return condition(string(property), metav1.ConditionTrue, v1alpha1.ReasonProven, message)
}

// unasked is the offer, unless that holds and the property does not for the key of a requirement.
// kubectl get shows that key beside the condition, which must not read as True of it.
func (c *Chain) unasked(offer Offer, required []v1alpha1.Requirement, proofs []v1alpha1.Proof) (v1alpha1.Requirement, v1alpha1.Proof) {
	for i, other := range required {
		implied := other.Property == v1alpha1.PropertyOrdered && proofs[i].Verdict == v1alpha1.VerdictProven
		if !offer.holds() || !other.Property.Keyed() || implied {
			continue
		}
		forKey := v1alpha1.Requirement{Property: offer.Property, KeyFields: other.KeyFields}
		if proof := c.Prove(forKey); proof.Verdict != v1alpha1.VerdictProven {
			return forKey, proof
		}
	}
	return offer.Requirement, offer.proof(offer.Requirement)
}

// unprovenCondition is False with the first reason that refuses, else Unknown.
func (c *Chain) unprovenCondition(requirement v1alpha1.Requirement, proof v1alpha1.Proof) metav1.Condition {
	result := failed(string(proof.Property), c.failureLead(requirement, proof), proof.Obstacles)
	if refusal := slices.IndexFunc(proof.Obstacles, refuses); refusal >= 0 {
		result.Reason = string(proof.Obstacles[refusal].Reason)
	} else {
		result.Status = metav1.ConditionUnknown
	}
	return result
}

func (c *Chain) failureLead(requirement v1alpha1.Requirement, proof v1alpha1.Proof) string {
	claim := c.ClaimOf(requirement)
	if requirement.Name != "" {
		return requirementLead(requirement.Name, claim, proof.Verdict)
	}
	if requirement.Omitted() {
		claim = string(requirement.Property)
	}
	return claim + " is not required, and not guaranteed. "
}

// extent ends a message by saying how far a proof reaches.
func (c *Chain) extent() string {
	extent := ", among the invocations through this " + string(c.Ref.Kind)
	if snapshot.EntitiesOf(c.Boundary) != nil {
		return extent + " and, for an entity, through all that name it."
	}
	return extent + "."
}

func (c *Chain) requiredKeysText(required []v1alpha1.Requirement) string {
	var keys []string
	for _, requirement := range required {
		if requirement.Property.Keyed() {
			keys = appendNew(keys, cmp.Or(c.KeyText(requirement.KeyFields), "(all)"))
		}
	}
	return strings.Join(keys, ",")
}

// confirmedText counts the distinct premises of the proofs: "2/6".
func confirmedText(proofs []v1alpha1.Proof) string {
	var premises []v1alpha1.Premise
	for _, proof := range proofs {
		premises = append(premises, proof.Premises...)
	}
	premises = distinctPremises(premises)
	if len(premises) == 0 {
		return ""
	}
	return strconv.Itoa(v1alpha1.CountBasis(premises, v1alpha1.BasisConfirmed)) + "/" + strconv.Itoa(len(premises))
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
