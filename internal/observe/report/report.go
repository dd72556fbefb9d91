// Package report writes what the engine found, for people.
package report

import (
	"fmt"
	"io"
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/observe"
	"conseqa.dev/conseqa-operator/internal/text"
)

// Write gives each declaration's witnesses and coverage. resting names the proofs that rest on a witness's fact.
func Write(w io.Writer, result *observe.Result, resting func(*observe.Witness) []string) {
	witnesses, unseen := 0, 0
	for i := range result.Boundaries {
		b := &result.Boundaries[i]
		witnesses += len(b.Witnesses)
		fmt.Fprintf(w, "%s: %s\n", text.Plain(b.Ref.String()), headline(b))
		for _, witness := range b.Witnesses {
			fmt.Fprintf(w, "  %s of %s is contradicted.\n", witness.Fact, text.Plain(witness.Object.String()))
			writeWitness(w, &witness, Describe(&witness))
			if proofs := resting(&witness); proofs != nil {
				fmt.Fprintf(w, "    Proofs that rest on it: %s.\n", text.List(proofs, text.Plain))
			}
		}
		if b.NoData() && b.Witnesses == nil {
			unseen++
		}
		if b.NoData() && b.Skipped == (observe.Coverage{}).Skipped {
			fmt.Fprintf(w, "  %s\n", Missing(&b.Declaration, result.Sources))
		}
		writeCoverage(w, b)
		fmt.Fprintln(w)
	}
	if result.NoNamespace > 0 {
		fmt.Fprintf(w, "Skipped %s with no k8s.namespace.name: say with -n which namespace they are of.\n", text.Count(result.NoNamespace, "span"))
	}
	fmt.Fprintf(w, "Read %s for %s: %s", text.Count(result.Spans, "span"), text.Count(len(result.Boundaries), "declaration"), countWitnesses(witnesses))
	if unseen > 0 {
		fmt.Fprintf(w, ", and %d with no data", unseen)
	}
	fmt.Fprintln(w, ". Spans can refute a fact, and never confirm one.")
}

// WriteSurvey lists the consumers that a survey followed.
func WriteSurvey(w io.Writer, result *observe.Result) {
	for i := range result.Boundaries {
		b := &result.Boundaries[i]
		fmt.Fprintln(w, source(observe.Source{Namespace: b.Ref.Namespace, Service: b.Service, Destination: b.Destination, Group: b.Group}))
		for _, witness := range b.Witnesses {
			writeWitness(w, &witness, Event(&witness)+".")
		}
		if b.Witnesses == nil && b.Pairs > 0 {
			fmt.Fprintln(w, "  No key was seen running twice at once, or on two partitions.")
		}
		writeCoverage(w, b)
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "Read %s, and found %s.", text.Count(result.Spans, "span"), text.Count(len(result.Boundaries), "consumer"))
	switch {
	case result.Boundaries != nil:
		fmt.Fprint(w, " To hold proofs against them, add observedBy to a Subscription and pass it with -f.")
	case result.Sources != nil:
		services := text.List(result.Sources, func(s observe.Source) string { return text.Word(s.Service) })
		fmt.Fprintf(w, " No span of %s has messaging.operation.type process or receive.", services)
	}
	fmt.Fprintln(w)
}

func headline(b *observe.Boundary) string {
	if b.Witnesses == nil && b.NoData() {
		return "no data"
	}
	return countWitnesses(len(b.Witnesses))
}

func countWitnesses(n int) string {
	switch n {
	case 0:
		return "no witness"
	case 1:
		return "1 witness"
	}
	return fmt.Sprintf("%d witnesses", n)
}

func writeWitness(w io.Writer, witness *observe.Witness, description string) {
	fmt.Fprintf(w, "    %s Seen %s.\n", description, text.Count(witness.Count, "time"))
	for _, line := range Timeline(witness.Invocations) {
		fmt.Fprintf(w, "      %s\n", line)
	}
}

// Describe says in a sentence what a witness shows.
func Describe(witness *observe.Witness) string {
	if witness.Limit > 0 {
		return fmt.Sprintf("%s, and the limit is %d.", Event(witness), witness.Limit)
	}
	return Event(witness) + "."
}

// Event is what happened, with no full stop.
func Event(witness *observe.Witness) string {
	subject := "One lane"
	switch {
	case witness.SameMessage:
		subject = "One message"
	case witness.SameKey:
		subject = "One key"
	}
	switch fact := witness.Fact; {
	case fact == v1alpha1.FactGrouping:
		return "One key came on two partitions"
	case fact == v1alpha1.FactDelivery:
		return "One message ran a second time"
	case fact == v1alpha1.FactKeyPlacement:
		return subject + " ran through two consumers at once"
	case fact == v1alpha1.FactHandover && witness.Invocations[0].Member == witness.Invocations[1].Member:
		return subject + " ran in two processes of one pod at once"
	case fact == v1alpha1.FactHandover:
		return subject + " ran on two members at once"
	case witness.AtOnce == 2 && witness.SameKey:
		return "One key ran twice at once in one member"
	case fact == v1alpha1.FactLaneConcurrency:
		return fmt.Sprintf("%s had %d invocations at once in one member", subject, witness.AtOnce)
	case witness.SameKey:
		return fmt.Sprintf("One key ran twice at once in one member, among %d invocations", witness.AtOnce)
	}
	return fmt.Sprintf("One member ran %d invocations at once", witness.AtOnce)
}

// Missing says what a declaration with no data looks for, and what was seen that is most like it.
func Missing(d *observe.Declaration, sources []observe.Source) string {
	sought := observe.Source{Namespace: d.Ref.Namespace, Service: d.Service, Destination: d.Destination, Group: d.Group}
	spans := "No process span"
	if d.Span != "" {
		spans = `No span named "` + text.Word(d.Span) + `"`
	}
	sentence := spans + " came from " + source(sought) + "."
	nearest, found := observe.Nearest(d, sources)
	if !found {
		return sentence
	}
	sameService := nearest.Namespace == sought.Namespace && nearest.Service == sought.Service
	if nearest == sought || sameService && d.Destination == "" {
		return sentence + " Other spans did."
	}
	if sameService && nearest.Destination == "" && d.Span == "" {
		return sentence + " It sent spans, and none has messaging.operation.type process."
	}
	return sentence + " The nearest that sent spans is " + source(nearest) + "."
}

func source(s observe.Source) string {
	words := "service " + text.Word(s.Service)
	for _, part := range [][2]string{{" in namespace ", s.Namespace}, {", destination ", s.Destination}, {", group ", s.Group}} {
		if part[1] != "" {
			words += part[0] + text.Word(part[1])
		}
	}
	return words
}

func writeCoverage(w io.Writer, b *observe.Boundary) {
	if b.Spans > 0 {
		fmt.Fprintf(w, "  Checked %s: %s, %s of owner.\n",
			text.Count(b.Spans, "invocation"), text.Count(b.Pairs, "same-key pair"), text.Count(b.OwnerChanges, "change"))
	}
	if b.Members != nil {
		fmt.Fprintf(w, "  Members: %s. Peak concurrency in one: %d.\n", text.List(b.Members, text.Word), b.PeakConcurrency)
	}
	if b.Doubtful > 0 && b.Witnesses == nil {
		fmt.Fprintf(w, "  Not counted: %s in a member. A step of its clock could explain any within one second, so record for longer.\n",
			text.Count(b.Doubtful, "overlap"))
	}
	if b.Brief > 0 && b.Witnesses == nil {
		fmt.Fprintf(w, "  Not counted: %s of a key across members, under a second long. Their clocks may differ so much, unless they have one k8s.pod.name.\n",
			text.Count(b.Brief, "overlap"))
	}
	for reason, n := range b.Skipped {
		// A healthy consumer has receive spans beside its handlers'.
		if n > 0 && (observe.Skip(reason) != observe.ReceiveOnly || b.NoData()) {
			fmt.Fprintf(w, "  Skipped %s %s.\n", text.Count(n, "span"), Why(observe.Skip(reason), &b.Declaration))
		}
	}
	if b.ShedKeys > 0 {
		fmt.Fprintf(w, "  Shed %s to save memory; 1 key in %d is followed.\n", text.Count(b.ShedKeys, "key"), b.KeyShare)
	}
}

// Why follows "Skipped 3 spans", and says what to change.
func Why(reason observe.Skip, d *observe.Declaration) string {
	const ownSpan = "Give the handler a span of its own, and name it in observedBy.span"
	switch reason {
	case observe.TooLong:
		return "lasting longer than the handler, as in a batch, where an overlap means nothing. " + ownSpan
	case observe.ReceiveOnly:
		return "covering the receiving, and not the handler"
	case observe.NoProcessSpan:
		return "with no process span above. If there never is one, remove observedBy.destination"
	case observe.NoKey:
		if len(d.KeyAttributes) > 0 {
			return "with no value for " + strings.ReplaceAll(text.List(d.KeyAttributes, text.Word), " and ", " or ")
		}
		return "with no record key. Name the attributes that hold the key in observedBy.keyAttributes"
	case observe.MangledKey:
		return "with a binary or masked key, which other keys would look like. Name a readable one in observedBy.keyAttributes"
	case observe.NoMember:
		return "with nothing to tell one process from another. Set k8s.pod.name or service.instance.id"
	case observe.Ambiguous:
		return "that another declaration picks too. Tell the two apart by observedBy.destination, group or span"
	case observe.Malformed:
		return "with no id, no start, or an end before the start"
	case observe.Repeated:
		return "sent twice, or of an invocation that another span covers"
	case observe.Shed:
		return "whose key or member was shed to save memory"
	}
	return ""
}
