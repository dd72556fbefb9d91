package explain

import (
	"fmt"
	"time"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/internal/observe/report"
	"conseqa.dev/conseqa-operator/internal/text"
)

// observedSection says what the spans of a boundary with an observedBy come to.
func (e *explainer) observedSection(boundary v1alpha1.Boundary) *node {
	observation, now := e.verifier.Observation(boundary), e.verifier.Now()
	state := observation.StateAt(now)
	section := leaf(strong("Observed") + ": ")
	switch state {
	case v1alpha1.ObservedViolated:
		section.lines[0] += bad(state)
		for i := range observation.Witnesses {
			if witness := &observation.Witnesses[i]; now.Before(witness.Ends()) {
				section.add(e.witnessNode(witness))
			}
		}
	case v1alpha1.ObservedQuiet:
		section.lines[0] += string(state)
		section.add(leaf("No span denies a fact. That confirms nothing: spans can be missing, and a race can be yet to happen."))
	case v1alpha1.ObservedNoData:
		section.lines[0] += doubt(state)
		section.add(noDataNode(boundary, observation))
	}
	if observation != nil && !observation.Coverage.LastSpan.IsZero() {
		section.add(coverageNode(observation.Coverage))
	}
	return section
}

func noDataNode(boundary v1alpha1.Boundary, observation *v1alpha1.ObservationReport) *node {
	const harmless = "Nothing is being checked, which costs no proof."
	if observation == nil {
		return leaf("There is no "+v1alpha1.ObservationOf(boundary.Ref()).String()+" to read. The observer writes it in the cluster.", harmless)
	}
	section := leaf(fmt.Sprintf("No usable span has come in the last %.0f minutes.", v1alpha1.SilenceLimit.Minutes()), harmless)
	if observation.State == v1alpha1.ObservedNoData && observation.Message != "" {
		section.lines = append(section.lines, "The observer says: "+text.Plain(observation.Message))
	}
	return section
}

func coverageNode(coverage v1alpha1.Coverage) *node {
	count := func(n int64, noun string) string { return text.Count(int(n), noun) }
	window := "Coverage"
	if !coverage.Since.IsZero() {
		window += " from " + instant(coverage.Since.Time)
	}
	section := leaf(window+" to "+instant(coverage.LastSpan.Time)+":",
		count(coverage.Invocations, "invocation")+", "+count(coverage.Pairs, "same-key pair")+" checked, "+
			count(coverage.OwnerChanges, "change")+" of owner, "+fmt.Sprintf("at most %d at once in a member.", coverage.PeakConcurrency))
	if coverage.Skipped > 0 || coverage.ShedKeys > 0 {
		section.lines = append(section.lines, "Not checked: "+count(coverage.Skipped, "unusable span")+", and "+
			count(coverage.ShedKeys, "key")+" shed to save memory.")
	}
	return section
}

func (e *explainer) witnessNodes(findings []evidence.Finding) (nodes []*node) {
	for _, finding := range findings {
		if finding.Witness != nil {
			nodes = append(nodes, e.witnessNode(finding.Witness))
		}
	}
	return nodes
}

// witnessNode draws the two invocations, the first time.
func (e *explainer) witnessNode(witness *v1alpha1.Witness) *node {
	title := strong("Witness") + " against " + text.Plain(witness.Fact) + " of " + text.Plain(witness.ObjectRef.String())
	if e.drawn[witness] {
		return leaf(title + ": drawn above.")
	}
	e.drawn[witness] = true
	lines := append([]string{title + ": " + text.Plain(witness.Message)}, report.Timeline(witness.Invocations)...)
	return leaf(append(lines, "Seen "+text.Count(int(witness.Count), "time")+", last at "+instant(witness.LastSeen.Time)+
		". It counts until "+instant(witness.Ends())+".")...)
}

func instant(at time.Time) string { return at.UTC().Format(time.RFC3339) }
