// Package explain writes a verdict out for a person: the proof as a tree, or the
// obstacles, a counterexample and the mend.
package explain

import (
	"fmt"
	"io"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
	"conseqa.dev/conseqa-operator/internal/verify"
	"conseqa.dev/conseqa-operator/internal/verify/snapshot"
)

type explainer struct {
	verifier *verify.Verifier
	drawn    map[*v1alpha1.Witness]bool
}

// Write explains one object, which must exist.
func Write(out io.Writer, verifier *verify.Verifier, ref v1alpha1.ObjectRef) {
	e, verified := &explainer{verifier, map[*v1alpha1.Witness]bool{}}, verifier.Verify(ref)
	sections := []*node{headline(verified)}
	if section := evidenceSection(verified); section != nil {
		sections = append(sections, section)
	}
	if boundary, isBoundary := verified.(v1alpha1.Boundary); isBoundary {
		sections = append(sections, e.explainBoundary(boundary)...)
	} else {
		sections = append(sections, e.witnessNodes(verifier.Conformance(verified).Facts)...)
		sections = append(sections, explainDependency(verifier, verified)...)
	}
	for i, section := range sections {
		if i > 0 {
			fmt.Fprintln(out)
		}
		section.print(out, "", "")
	}
}

func headline(verified v1alpha1.Object) *node {
	status := verified.CommonStatus()
	reason := status.Condition(v1alpha1.ConditionReady).Reason
	switch {
	case !status.Ready():
		return leaf(strong(verified.Ref()) + " is " + bad("not Ready") + ": " + reason + ".")
	case reason == string(v1alpha1.ReasonWaived):
		return leaf(strong(verified.Ref()) + " is " + doubt("Ready") + ": " + reason + ".")
	}
	return leaf(strong(verified.Ref()) + " is " + good("Ready") + ".")
}

// evidenceSection shows what the real objects say of the object's own facts.
func evidenceSection(verified v1alpha1.Object) *node {
	status := verified.CommonStatus()
	section := leaf(strong("Evidence"))
	if conformant := status.Condition(v1alpha1.ConditionConformant); conformant != nil {
		section.lines[0] += ": Conformant is " + string(conformant.Status) + " (" + conformant.Reason + ")"
		if v1alpha1.Reason(conformant.Reason).Info().Class == v1alpha1.ClassNotReady && conformant.Status == metav1.ConditionUnknown {
			section.add(leaf(sentences(conformant.Message)...))
		}
	} else if status.Facts == nil {
		return nil
	}
	for _, finding := range status.Facts {
		section.add(leaf(basisTag(finding.Basis) + " " + string(finding.Fact) + ": " + finding.Message))
	}
	return section
}

func (e *explainer) explainBoundary(boundary v1alpha1.Boundary) (sections []*node) {
	chain, required := e.verifier.Chain(boundary), boundary.Required()
	if chain.Accepted() {
		for _, requirement := range required {
			sections = append(sections, e.requirementSection(chain, requirement))
		}
	} else {
		sections = append(sections, rejectionSection(chain))
	}
	if boundary.Observed() != nil {
		sections = append(sections, e.observedSection(boundary))
	}
	if !chain.Accepted() {
		return sections
	}
	if guarantees := guaranteesSection(chain, required); guarantees.children != nil {
		sections = append(sections, guarantees)
	}
	return append(sections, scopeSection(e.verifier, boundary))
}

func rejectionSection(chain *verify.Chain) *node {
	section := leaf("It is " + bad("not Accepted") + ", so every requirement is Unproven and it has no guarantees.")
	if slices.ContainsFunc(chain.Boundary.Required(), func(r v1alpha1.Requirement) bool { return r.Waiver != nil }) {
		section.lines = append(section.lines, "No waiver covers that.")
	}
	return section.add(obstacleNodes(chain.Rejections)...)
}

func (e *explainer) requirementSection(chain *verify.Chain, requirement v1alpha1.Requirement) *node {
	argument := chain.Argue(requirement)
	outcome := argument.Verdict()
	section := leaf(strong(text.Plain(requirement.Name)) + ": " + chain.ClaimOf(requirement) + " is " + verdict[outcome](outcome))
	if requirement.Waiver != nil {
		section.add(waiverNode(chain, requirement, outcome))
	}
	if outcome == v1alpha1.VerdictProven {
		return section.add(proofSteps(chain, requirement, argument)...)
	}
	return section.add(e.failureSteps(chain, requirement, argument)...)
}

// guaranteesSection shows what holds of the properties that nothing requires.
func guaranteesSection(chain *verify.Chain, required []v1alpha1.Requirement) *node {
	section := leaf("Not required, but guaranteed")
	for _, property := range chain.Properties() {
		offer := chain.Offer(property)
		if offer.Verdict() == v1alpha1.VerdictProven &&
			!slices.ContainsFunc(required, func(r v1alpha1.Requirement) bool { return r.Property == property }) {
			guarantee := leaf(chain.Claim(property, offer.KeyFields))
			if required == nil {
				guarantee.add(proofSteps(chain, offer.Requirement, offer.Argument)...)
			}
			section.add(guarantee)
		}
	}
	return section
}

// scopeSection names the other ways into the same operation.
func scopeSection(verifier *verify.Verifier, boundary v1alpha1.Boundary) *node {
	section := leaf("A proof covers only the invocations through this " + string(boundary.Ref().Kind) + ".")
	covered := map[v1alpha1.ObjectRef]bool{boundary.Ref(): true}
	for _, entity := range snapshot.EntitiesOf(boundary) {
		peers := verifier.Objects().Peers(entity)
		for _, ref := range peers {
			covered[ref] = true
		}
		others := slices.DeleteFunc(slices.Clone(peers), func(ref v1alpha1.ObjectRef) bool { return ref == boundary.Ref() })
		if len(others) == 0 {
			section.lines = append(section.lines, "No other boundary names entity "+text.Plain(entity.Name)+".")
		} else {
			section.lines = append(section.lines,
				"One for entity "+text.Plain(entity.Name)+" also covers those through "+text.List(others, v1alpha1.ObjectRef.String)+".")
		}
	}
	entry := boundary.Entry()
	if entry == nil {
		return section
	}
	for _, ref := range verify.Distinct(verifier.Objects().InOperation(boundary.GetNamespace(), entry.Operation)) {
		if !covered[ref] {
			section.add(leaf(ref.String() + ", input " + text.Plain(verifier.Objects().Get(ref).(v1alpha1.Boundary).Entry().Input)))
		}
	}
	if section.children != nil {
		section.lines = append(section.lines, doubt("Not covered")+": the other boundaries of operation "+text.Plain(entry.Operation)+
			", whose invocations may run beside these.")
	}
	return section
}
