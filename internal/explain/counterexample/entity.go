package counterexample

import (
	"slices"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/verify"
)

// entityOverlap prefers a run that crosses the two boundaries to one of the same length within either.
func entityOverlap(own, other finder) (shortest *Run) {
	runs := []*Run{own.overlap().through(own.Ref)}
	if other.Accepted() {
		runs = []*Run{crossing(own, other), runs[0], other.overlap().through(other.Ref)}
	}
	for _, run := range runs {
		if run != nil && (shortest == nil || len(run.Steps) < len(shortest.Steps)) {
			shortest = run
		}
	}
	return shortest
}

// through says by which boundary all the messages of a run enter. The run may be nil.
func (r *Run) through(boundary v1alpha1.ObjectRef) *Run {
	if r != nil {
		for i := range r.Messages {
			r.Messages[i].Boundary = boundary
		}
	}
	return r
}

// crossing starts one message by each boundary.
func crossing(own, other finder) *Run {
	if !placeAlike(own, other) {
		return overlapOf(pairAcross(own, other, false), 2, false)
	}
	if pair := pairAcross(own, other, true); pair != nil {
		return overlapOf(pair, 2, false)
	}
	// Equal keys meet. So the second to start must not wait, or the first must lose its key while it runs.
	orders := [][2]finder{{own, other}, {other, own}}
	for _, order := range orders {
		if order[1].dispatchBlockedBy(notSerial...) {
			return overlapOf(pairAcross(order[0], order[1], false), 1, false)
		}
	}
	for _, order := range orders {
		if order[0].dispatchBlockedBy(v1alpha1.ReasonHandoverNotExclusive) {
			return overlapOf(pairAcross(order[0], order[1], false), own.placeAfterHandover(), true)
		}
	}
	return nil
}

// placeAlike reports whether equal dispatch keys of the two are sure to meet.
func placeAlike(a, b finder) bool {
	shared := a.Pool != nil && a.Pool == b.Pool && a.Pool.Spec.KeyPlacement == v1alpha1.PlacementShared
	sameSortOfPlace := (a.Lanes == nil) == (b.Lanes == nil)
	return shared && sameSortOfPlace && !a.dispatchBlockedBy(noAffinity...) && !b.dispatchBlockedBy(noAffinity...)
}

// dispatchBlockedBy is about the dispatch alone, whatever the key.
func (f finder) dispatchBlockedBy(reasons ...v1alpha1.Reason) bool {
	return hasReason(f.Offer(v1alpha1.PropertySerialized).Obstacles, reasons)
}

// pairAcross returns a message for each boundary, with equal required keys and, if apart, different dispatch keys.
// It returns nil if no admitted schemas allow that.
func pairAcross(a, b finder, apart bool) []Message {
	dispatchKeyA, _ := a.DispatchKey()
	dispatchKeyB, _ := b.DispatchKey()
	anchoring := anchoring{}
	dispatches := slices.Concat(anchoring.of(dispatchKeyA, a.key, a.Schemas), anchoring.of(dispatchKeyB, b.key, b.Schemas))
	identities := slices.Concat(anchoring.of(a.identity(), a.key, a.Schemas), anchoring.of(b.identity(), b.key, b.Schemas))
	sameArity := len(a.key.In(a.Schemas[0])) == len(b.key.In(b.Schemas[0]))
	oneTopic := a.Topic != nil && a.Topic == b.Topic
	misses := 0
	for i, first := range a.Schemas {
		identified := oneTopic && a.identity().In(first) != nil
		for j, second := range b.Schemas {
			meet := apart && dispatches.forceAgreement(i, len(a.Schemas)+j)
			oneMessageOfTwoSchemas := identified && first != second && identities.forceAgreement(i, len(a.Schemas)+j)
			hopeless := sameArity && (meet || oneMessageOfTwoSchemas)
			if hopeless || first != second && misses >= missLimit {
				continue
			}
			two := payloads{{first, &value{}}, {second, &value{}}}
			if sameArity {
				two.equate(a.key.In(first), b.key.In(second))
			}
			two[:1].mention(a.key, dispatchKeyA, a.identity())
			two[1:].mention(b.key, dispatchKeyB, b.identity())
			oneMessage := identified && two.agree(a.identity())
			if oneMessage {
				merge(two[0].value, two[1].value)
			}
			possible := two.finite() && (!oneMessage || first == second)
			if possible && (!apart || !two.agreeOn(dispatchKeyA.In(first), dispatchKeyB.In(second))) {
				messages := two.messages()
				messages[0].Boundary, messages[1].Boundary = a.Ref, b.Ref
				return messages
			}
			misses++
		}
	}
	return nil
}

func finderOf(sharer verify.Sharer) finder { return finder{sharer.Chain, sharer.Requirement.KeyFields} }
