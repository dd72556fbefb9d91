package graph

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
	"conseqa.dev/conseqa-operator/internal/verify"
)

// labelCells is the width at which an edge's label wraps, and columnCells that for each column's nodes.
const labelCells = 22

var columnCells = [columnCount]int{topics: 30, boundaries: 44, pools: 30}

var verdictTones = map[v1alpha1.Verdict]tone{
	v1alpha1.VerdictProven: proven, v1alpha1.VerdictUnproven: unproven, v1alpha1.VerdictRefused: refused,
}

var unknownLine = line{text: "Unknown: you may not read all it needs", tone: hidden, bold: true}

func (n *node) say(l line) {
	for _, part := range wrap(l.text, columnCells[n.column]) {
		n.lines = append(n.lines, line{part, l.tone, l.bold})
	}
}

func (n *node) conclude(t tone, conclusion string) {
	n.tone = t
	n.say(line{text: conclusion, tone: t, bold: true})
}

func (n *node) sayName(at place) {
	name := at.ref.Name
	if at.namespace != at.ref.Namespace {
		name = at.ref.Namespace + "/" + name
	}
	n.say(line{text: string(at.ref.Kind), tone: plain})
	n.say(line{text: name, bold: true})
}

func (n *node) sayFacts(object v1alpha1.Object) {
	switch object := object.(type) {
	case *v1alpha1.Topic:
		n.say(line{text: text.Count(len(object.Schemas()), "schema")})
	case *v1alpha1.ExecutionPool:
		n.say(line{text: concurrencyText(object.Spec.MemberConcurrency, "member")})
		if handover := object.Spec.Handover; handover != "" {
			n.say(line{text: "handover: " + string(handover)})
		}
		if placement := object.Spec.KeyPlacement; placement != "" {
			n.say(line{text: "keyPlacement: " + string(placement)})
		}
	}
}

func concurrencyText(concurrency v1alpha1.Concurrency, unit string) string {
	if concurrency.Limit != nil {
		return fmt.Sprintf("%d at once a %s", *concurrency.Limit, unit)
	}
	return unit + " concurrency " + string(concurrency.Type)
}

// sayBoundary gives no verdict unless all that it depends on is known.
func (n *node) sayBoundary(c *verify.Chain) {
	if c.Lanes != nil {
		n.say(line{text: "lanes: " + string(c.Lanes.Assignment) + ", " + concurrencyText(c.Lanes.Concurrency, "lane")})
	}
	required := c.Boundary.Required()
	switch {
	case n.unknown:
		n.say(unknownLine)
	case !c.Accepted():
		n.conclude(unproven, "Not accepted: "+reasons(c.Rejections))
	case len(required) == 0:
		n.say(line{text: "Nothing is required", tone: plain})
	}
	for _, requirement := range required {
		n.say(line{text: text.Word(requirement.Name) + ": " + c.ClaimOf(requirement)})
		if !n.unknown {
			proof := c.Prove(requirement)
			n.sayVerdict(proof, c.Accepted())
			n.sayWaiver(c, requirement, proof)
		}
	}
}

// sayWaiver leaves the colour to the verdict, since the risk is still there.
func (n *node) sayWaiver(c *verify.Chain, requirement v1alpha1.Requirement, proof v1alpha1.Proof) {
	switch {
	case c.Waives(requirement):
		n.say(line{text: "Waived through " + string(requirement.Waiver.Until.Date()), tone: unproven, bold: true})
	case requirement.Waiver != nil && c.Accepted() && proof.Verdict != v1alpha1.VerdictProven:
		n.say(line{text: "Waiver ended with " + string(requirement.Waiver.Until.Date()), tone: refused, bold: true})
	}
}

// sayObserved is never green, since spans confirm nothing.
func (n *node) sayObserved(report *v1alpha1.ObservationReport, now time.Time) {
	switch state := report.StateAt(now); state {
	case v1alpha1.ObservedViolated:
		n.sayAndTint(refused, "Observed: "+string(state))
	case v1alpha1.ObservedNoData:
		n.say(line{text: "Observed: " + string(state), tone: unproven, bold: true})
	case v1alpha1.ObservedQuiet:
		n.say(line{text: "Observed: " + string(state) + ", " + text.Count(int(report.Coverage.Pairs), "pair") + " checked", tone: plain})
	}
}

func (n *node) sayVerdict(proof v1alpha1.Proof, accepted bool) {
	verdict, t := string(proof.Verdict), verdictTones[proof.Verdict]
	if proof.Verdict == v1alpha1.VerdictProven {
		confirmed := v1alpha1.CountBasis(proof.Premises, v1alpha1.BasisConfirmed)
		verdict += fmt.Sprintf(", %d of %s confirmed", confirmed, text.Count(len(proof.Premises), "premise"))
		if assumed := v1alpha1.CountBasis(proof.Premises, v1alpha1.BasisAssumed); assumed > 0 {
			verdict += fmt.Sprintf(", %d assumed", assumed)
		}
	} else if accepted {
		verdict += ": " + reasons(proof.Obstacles)
	}
	n.sayAndTint(t, verdict)
}

// sayEvidence names the real object, and what it confirms and contradicts.
func (n *node) sayEvidence(conformance verify.Conformance) {
	if report := conformance.Report; report != nil && report.Ref.Name != "" {
		n.say(line{text: "is " + report.Ref.Kind + " " + report.Ref.Name})
	}
	if gap := conformance.Gap(); gap != nil && gap.Excused {
		n.say(line{text: "(not in the input)", tone: plain})
	} else if gap != nil {
		n.sayAndTint(unproven, string(gap.Reason))
	}
	for _, finding := range conformance.Facts {
		switch found := string(finding.Fact) + " " + strings.ToLower(string(finding.Basis)); finding.Basis {
		case v1alpha1.BasisContradicted:
			n.sayAndTint(refused, found)
		case v1alpha1.BasisConfirmed:
			n.say(line{text: found, tone: proven})
		case v1alpha1.BasisDeclared, v1alpha1.BasisAssumed:
			n.say(line{text: found, tone: plain})
		}
	}
}

// sayAndTint gives the node the line's tone, if that is the worst so far.
func (n *node) sayAndTint(t tone, verdict string) {
	n.say(line{text: verdict, tone: t, bold: true})
	if t.worseThan(n.tone) {
		n.tone = t
	}
}

func reasons(obstacles []v1alpha1.Obstacle) string {
	var names []string
	for _, obstacle := range obstacles {
		if name := string(obstacle.Reason); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// transportLabel is the grouping and ordering in effect. None is, unless the boundary is accepted.
func transportLabel(c *verify.Chain) (label []string) {
	if !c.Accepted() {
		return nil
	}
	if c.Grouping != nil {
		label = keyLabel(c, c.Grouping.KeyFields)
	}
	switch c.Ordering {
	case "":
		return label
	case v1alpha1.OrderingNone:
		return append(label, "unordered")
	case v1alpha1.OrderingGlobal, v1alpha1.OrderingWithinGroup:
	}
	return append(label, string(c.Ordering))
}

// dispatchLabel is the key that picks the member or lane, and how it does.
func dispatchLabel(c *verify.Chain) (label []string) {
	if !c.Accepted() {
		return nil
	}
	if key, exists := c.DispatchKey(); exists && !key.Omitted() {
		label = keyLabel(c, key)
	}
	switch {
	case c.Lanes != nil:
		return append(label, "lanes")
	case c.Assignment != "":
		return append(label, string(c.Assignment))
	}
	return []string{"no routing"}
}

func keyLabel(c *verify.Chain, key v1alpha1.KeyFields) []string {
	return wrap("by "+c.KeyText(key), labelCells)
}
