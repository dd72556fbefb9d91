package explain

import (
	"fmt"
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/explain/counterexample"
	"conseqa.dev/conseqa-operator/internal/text"
	"conseqa.dev/conseqa-operator/internal/verify"
)

func timeline(chain *verify.Chain, requirement v1alpha1.Requirement, run *counterexample.Run) *node {
	other, shared := chain.Counterpart(requirement)
	if run == nil {
		cause := "The key repeats a path or holds one inside another"
		if shared {
			cause = "A key identifies a message of a Topic that both read, or repeats a path, or holds one inside another"
		}
		return leaf(strong("Counterexample") + ": none. " + cause + ", where the rules err towards refusing.")
	}
	n := narrator{chain: chain, run: run, twoPools: run.Crosses() && chain.Pool != other.Pool}
	lines := []string{strong("Counterexample") + ": a run that the declarations permit, not one that was seen."}
	for i, step := range run.Steps {
		n.chain = chain
		if shared && run.Messages[step.Message].Boundary == other.Ref {
			n.chain = other.Chain
		}
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, n.tell(step)))
	}
	if shared {
		return leaf(append(lines, bad("Both now run at once for one "+text.Plain(requirement.Entity)+"."))...)
	}
	return leaf(append(lines, bad(n.conclude(requirement.KeyFields)))...)
}

type narrator struct {
	// chain is that of the step that is being told.
	chain    *verify.Chain
	run      *counterexample.Run
	twoPools bool
	// What has happened so far changes how a start reads.
	duplicated, handedOver bool
}

func (n *narrator) message(index int) string {
	message := n.run.Messages[index]
	fields := make([]string, len(message.Fields))
	for i, field := range message.Fields {
		path := text.Plain(field.Path)
		if field.Rest {
			path += ".*"
		}
		fields[i] = path + ": " + field.Value
	}
	name := text.Plain(message.Schema) + "{" + strings.Join(fields, ", ") + "}"
	if len(n.run.Messages) == 2 && n.messagesAlike() {
		name += fmt.Sprintf(" #%d", index+1)
	}
	return name
}

func (n *narrator) messagesAlike() bool {
	return fmt.Sprint(n.run.Messages[0]) == fmt.Sprint(n.run.Messages[1])
}

func (n *narrator) tell(step counterexample.Step) string {
	subject, ofEntity := n.message(step.Message), n.run.Messages[step.Message].Boundary.Name != ""
	switch step.Action {
	case counterexample.Publish:
		if ofEntity {
			return subject + " reaches " + n.chain.Ref.String() + "."
		}
		if n.chain.Router != nil {
			return subject + " is sent."
		}
		return subject + " is published."
	case counterexample.Duplicate:
		n.duplicated = true
		return subject + " is duplicated."
	case counterexample.Start:
		if ofEntity {
			subject = "Through " + n.chain.Ref.String() + ", " + subject
		}
		if n.twoPools && n.chain.Pool != nil {
			return subject + " starts in " + n.chain.Pool.Ref().String() + "."
		}
		return subject + " " + n.start(step.Place) + "."
	case counterexample.Finish:
		return subject + " completes."
	case counterexample.Collapse:
		return subject + " is taken for a duplicate, and has no effect."
	case counterexample.Requeue:
		return subject + " fails, and is requeued."
	case counterexample.GiveUp:
		return subject + " fails."
	case counterexample.HandOver:
		n.handedOver = true
	}
	if n.chain.Lanes != nil {
		return "Lane 1 passes to another worker, while the old one still runs " + subject + "."
	}
	return "Member 2 takes over the key, while member 1 still runs " + subject + "."
}

func (n *narrator) start(place int) string {
	switch {
	case n.handedOver:
		return "starts on the new owner"
	case n.chain.Lanes != nil:
		return fmt.Sprintf("starts in lane %d", place)
	case n.chain.Assignment == v1alpha1.AssignmentConsistentHash:
		return fmt.Sprintf("hashes to member %d and starts", place)
	case n.chain.Assignment == v1alpha1.AssignmentRoundRobin && n.run.Violation == counterexample.Overlap:
		return fmt.Sprintf("is rotated to member %d and starts", place)
	}
	return fmt.Sprintf("starts on member %d", place)
}

func (n *narrator) conclude(key v1alpha1.KeyFields) string {
	forKey := ""
	if !key.Omitted() {
		forKey = " for one " + n.chain.KeyText(key)
	}
	switch n.run.Violation {
	case counterexample.Overlap:
		if n.duplicated {
			return "Both deliveries now run at once" + forKey + "."
		}
		return "Both now run at once" + forKey + "."
	case counterexample.Reordered:
		return "Of two" + forKey + ", the later completed first."
	case counterexample.EffectTwice:
		return "One message took effect twice."
	case counterexample.DroppedAsDuplicate:
		return "A distinct message was dropped."
	case counterexample.NeverRetried:
		return "It is never delivered again."
	}
	return ""
}
