package risk

import (
	"fmt"
	"slices"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/check"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/internal/text"
	"conseqa.dev/conseqa-operator/internal/verify"
)

// assess leaves each entry's Object and Group to the caller.
func assess(verifier *verify.Verifier, object v1alpha1.Object, scope Scope) ([]Entry, Coverage) {
	boundary, isBoundary := object.(v1alpha1.Boundary)
	if !isBoundary {
		return shortfallsOf(verifier, object), Coverage{}
	}
	coverage := Coverage{Declared: 1, Requirements: len(boundary.Required())}
	state := verifier.Observation(boundary).StateAt(verifier.Now())
	if state != v1alpha1.ObservedNoData {
		coverage.Observed = 1
	}
	entries := violationsOf(verifier, boundary)
	if subscription, subscribes := object.(*v1alpha1.Subscription); subscribes && scope.HidesTopic(subscription.Topic()) {
		return append(entries, Entry{Level: NotChecked, Message: "you may not read " + subscription.Topic().String()}), coverage
	}
	entries = append(entries, shortfallsOf(verifier, object)...)
	chain := verifier.Chain(boundary)
	for _, requirement := range boundary.Required() {
		if proof := chain.Prove(requirement); proof.Verdict == v1alpha1.VerdictProven {
			confirmed := v1alpha1.CountBasis(proof.Premises, v1alpha1.BasisConfirmed)
			coverage.add(Coverage{Proven: 1, Premises: len(proof.Premises), Confirmed: confirmed})
			level, lack := lackOf(chain, proof, state)
			entries = append(entries, Entry{
				Level: level, Requirement: requirement.Name, confirmed: float64(confirmed) / float64(max(len(proof.Premises), 1)),
				Message: fmt.Sprintf("%s (%s) is Proven, with %d of %s confirmed; %s",
					text.Word(requirement.Name), chain.ClaimOf(requirement), confirmed, text.Count(len(proof.Premises), "premise"), lack),
			})
		}
	}
	if entries == nil {
		entries = []Entry{{Level: NoRequirements, Message: "nothing is required, so nothing was proven"}}
	}
	return entries, coverage
}

func violationsOf(verifier *verify.Verifier, boundary v1alpha1.Boundary) (entries []Entry) {
	if report := verifier.Observation(boundary); report != nil {
		for _, witness := range report.Witnesses {
			if verifier.Now().Before(witness.Ends()) {
				entries = append(entries, Entry{Level: Violated, Message: fmt.Sprintf("spans denied %s %s: %s",
					text.Word(witness.Fact), text.Count(int(witness.Count), "time"), text.Plain(witness.Message))})
			}
		}
	}
	return entries
}

func shortfallsOf(verifier *verify.Verifier, object v1alpha1.Object) (entries []Entry) {
	isSeen := func(o v1alpha1.Obstacle) bool { return o.Reason != v1alpha1.ReasonRealizationForbidden }
	for _, shortfall := range verifier.Assess(object) {
		entry := Entry{Level: Failing, Requirement: shortfall.Name, Message: check.Summarize(shortfall, false), Obstacles: shortfall.Obstacles}
		if shortfall.Waived {
			entry.Level = Waived
			if shortfall.Waiver == nil { // a contradicted fact, which the waived requirements' own entries name
				continue
			}
			entry.WaivedUntil = shortfall.Waiver.Until.Date()
		} else if !slices.ContainsFunc(shortfall.Obstacles, isSeen) {
			entry.Level, entry.Message = NotChecked, "you may not read its real objects"
			if shortfall.Cause == verify.CauseRequirement {
				entry.Message = fmt.Sprintf("%s (%s) rests on what you may not read", text.Word(shortfall.Name), shortfall.Claim)
			}
		}
		entries = append(entries, entry)
	}
	return entries
}

// lackOf names the worst of what is not known of a proof.
func lackOf(chain *verify.Chain, proof v1alpha1.Proof, state v1alpha1.ObservedState) (Level, string) {
	var assumed []string
	for _, premise := range proof.Premises {
		if premise.Basis == v1alpha1.BasisAssumed {
			assumed = append(assumed, string(premise.Fact))
		}
	}
	switch unbound := unboundIn(chain, proof); {
	case state == v1alpha1.ObservedViolated:
		return Violated, "but spans show that its consumer does not run as declared"
	case assumed != nil:
		return Assumed, "it assumes " + text.And(slices.Compact(assumed))
	case unbound != nil:
		return Unbound, "no real object is held against " + text.And(unbound)
	case chain.Boundary.Observed() == nil:
		return Unobserved, "it has no observedBy"
	case state == v1alpha1.ObservedNoData:
		return Unobserved, "no spans arrive"
	}
	return Observed, "no span denies it"
}

// unboundIn lists the objects that a proof rests on, and that nothing real stands behind.
// Many boundaries have no real object of their own, so their Topic's or pool's will do.
func unboundIn(chain *verify.Chain, proof v1alpha1.Proof) (unbound []string) {
	objects := chain.Objects()
	for _, object := range objects {
		restsOn := slices.ContainsFunc(proof.Premises, func(p v1alpha1.Premise) bool { return p.ObjectRef == object.Ref() })
		bound := evidence.Bound(object) || object.Ref() == chain.Ref && slices.ContainsFunc(objects, evidence.Bound)
		if restsOn && !bound {
			unbound = append(unbound, object.Ref().String())
		}
	}
	return unbound
}
