package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
	"conseqa.dev/conseqa-operator/internal/verify"
)

// proofSteps shows the premises under the steps that use them.
func proofSteps(chain *verify.Chain, requirement v1alpha1.Requirement, argument *verify.Argument) (steps []*node) {
	uses := slices.SortedFunc(slices.Values(argument.Uses), func(a, b verify.Use) int {
		return cmp.Or(cmp.Compare(a.Step, b.Step), a.Fact.Compare(b.Fact))
	})
	sharers := chain.Sharers(requirement)
	for i, use := range uses {
		if i == 0 || use.Step != uses[i-1].Step {
			steps = append(steps, leaf(stepTitle(chain, requirement, len(sharers), use.Step)))
		}
		steps[len(steps)-1].add(premiseNode(chainOf(use, chain, sharers), use.Premise))
	}
	return steps
}

// chainOf is the chain that a premise comes from: for a summary of an entity's other boundaries, one of theirs.
func chainOf(use verify.Use, own *verify.Chain, sharers []verify.Sharer) *verify.Chain {
	if use.Step != verify.StepPeers {
		return own
	}
	return sharers[slices.IndexFunc(sharers, func(s verify.Sharer) bool {
		return slices.ContainsFunc(s.Argue(s.Requirement).Uses, func(theirs verify.Use) bool {
			return theirs.Step != verify.StepPeers && theirs.Premise == use.Premise
		})
	})].Chain
}

func stepTitle(chain *verify.Chain, requirement v1alpha1.Requirement, sharers int, step verify.Step) (title string) {
	key := requirement.KeyFields
	subject := "Invocations for one " + chain.KeyText(key)
	if key.Omitted() {
		subject = "All invocations"
	}
	switch step {
	case verify.StepComesOnce:
		title = subject + " are for one message, which comes once"
	case verify.StepMeet:
		title = subject + " reach one " + placeNoun(chain)
	case verify.StepOneAtATime:
		title = "There they run one at a time"
	case verify.StepInOrder:
		title = "They complete in the order in which the topic accepted them"
	case verify.StepTakesEffectOnce:
		title = "No message takes effect twice"
	case verify.StepComesAgain:
		title = "A failed attempt comes again"
	case verify.StepTogether:
		title = fmt.Sprintf("It is the same %s for the %d boundaries of entity %s", placeNoun(chain), sharers, text.Plain(requirement.Entity))
	case verify.StepPeers:
		title = "The others are serialized by their dispatch too. Of each fact, this is the least certain"
	}
	return title
}

func placeNoun(chain *verify.Chain) string {
	if chain.Lanes != nil {
		return "lane"
	}
	return "member"
}

func premiseNode(chain *verify.Chain, premise v1alpha1.Premise) *node {
	where := place(premise.ObjectRef, premise.Fact.Field(premise.ObjectRef.Kind))
	if premise.Basis == v1alpha1.BasisAssumed {
		where += " is omitted"
	}
	shown := leaf(basisTag(premise.Basis)+" "+string(premise.Fact)+": "+statement(chain, premise.Fact), faint(where))
	if finding, _ := chain.Finding(premise.Fact); finding.Basis != "" {
		shown.lines = append(shown.lines, faint(finding.Message))
	}
	return shown
}

func basisTag(basis v1alpha1.Basis) string {
	tag := "[" + string(basis) + "]"
	switch basis {
	case v1alpha1.BasisAssumed:
		return doubt(strings.ToUpper(tag))
	case v1alpha1.BasisContradicted:
		return bad(strings.ToUpper(tag))
	case v1alpha1.BasisConfirmed:
		return good(tag)
	case v1alpha1.BasisDeclared:
	}
	return tag
}

// statement says what a fact that a proof used amounts to in this chain.
func statement(chain *verify.Chain, fact v1alpha1.Fact) string {
	switch fact {
	case v1alpha1.FactGrouping:
		return "messages are grouped by " + chain.KeyText(chain.Grouping.KeyFields)
	case v1alpha1.FactMessageIdentity:
		return chain.KeyText(chain.Topic.Spec.MessageIdentity.KeyFields) + " identifies a message"
	case v1alpha1.FactDeduplication:
		return "the consumer collapses deliveries that share " + chain.KeyText(chain.Subscription.Spec.Deduplication.KeyFields)
	case v1alpha1.FactMemberAssignment:
		key, _ := chain.DispatchKey()
		return "each " + chain.KeyText(key) + " hashes to one member"
	case v1alpha1.FactMemberConcurrency, v1alpha1.FactLaneConcurrency:
		return "a " + placeNoun(chain) + " runs one invocation at a time"
	case v1alpha1.FactOrdering:
		return meanings[string(chain.Ordering)]
	case v1alpha1.FactDelivery:
		return meanings[string(chain.Delivery)]
	case v1alpha1.FactLaneAssignment:
		return meanings[string(chain.Lanes.Assignment)]
	case v1alpha1.FactNoOvertaking:
		if chain.OnFailure == "" {
			return "no message overtakes a failed one"
		}
		return meanings[string(chain.OnFailure)]
	case v1alpha1.FactKeyPlacement:
		return "equal keys meet whichever boundary they enter by"
	case v1alpha1.FactRedelivery:
		return "a message that keeps failing is never given up"
	case v1alpha1.FactHandover:
		if chain.Pool == nil || chain.Pool.Spec.Handover == "" {
			return "a key's old owner finishes before its new owner starts"
		}
		return meanings[string(chain.Pool.Spec.Handover)]
	}
	return ""
}

// meanings puts into words the enum values that a proof can use.
var meanings = map[string]string{
	string(v1alpha1.OrderingGlobal):      "all messages are delivered in order",
	string(v1alpha1.OrderingWithinGroup): "each group is delivered in order",
	string(v1alpha1.DeliveryAtMostOnce):  "no message is duplicated",
	string(v1alpha1.DeliveryAtLeastOnce): "a message is delivered until it is done",
	string(v1alpha1.LanesByGroupingKey):  "each group stays in one lane",
	string(v1alpha1.LanesSingle):         "there is a single lane, across all pods",
	string(v1alpha1.FailureBlock):        "a failed message is retried in place",
	string(v1alpha1.FailureDiscard):      "a failed message is given up",
	string(v1alpha1.HandoverBroker):      "the broker keeps a key's old and new owner apart",
	string(v1alpha1.HandoverLease):       "a lease keeps a key's old and new owner apart",
	string(v1alpha1.HandoverWorkload):    "the old pod is gone before the new one starts",
}
