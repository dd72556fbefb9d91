package explain

import (
	"maps"
	"slices"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/internal/explain/counterexample"
	"conseqa.dev/conseqa-operator/internal/explain/mend"
	"conseqa.dev/conseqa-operator/internal/verify"
)

func (e *explainer) failureSteps(chain *verify.Chain, requirement v1alpha1.Requirement, argument *verify.Argument) []*node {
	steps := []*node{leaf(strong("Obstacles")).add(obstacleNodes(argument.Obstacles)...)}
	blockers := argument.Blockers
	if other, shared := chain.Counterpart(requirement); shared && other.Ref == argument.Peer {
		if !other.Accepted() {
			return append(steps, leaf(strong("Mend")+": first get "+other.Ref.String()+" Accepted.").add(obstacleNodes(other.Rejections)...))
		}
		blockers = withOtherFacts(blockers, other.Argue(other.Requirement).Blockers)
	}
	witnesses := e.witnessNodes(blockers)
	steps = append(steps, witnesses...)

	const provenOnPaper = ": none that the declarations permit. They prove it, but "
	lead := strong("Mend") + ": "
	switch declared := e.declarations(chain, requirement); {
	case declared.Argue(requirement).Obstacles != nil:
		steps = append(steps, timeline(declared, requirement, counterexample.Find(declared, requirement)))
	case witnesses != nil:
		steps = append(steps, leaf(strong("Counterexample")+provenOnPaper+"what ran shows that they are false."))
	case slices.ContainsFunc(blockers, evidence.Finding.Contradicted):
		steps = append(steps, leaf(strong("Counterexample")+provenOnPaper+"the real object says that they are false."))
		// A finding has a mend of its own where the real object cannot simply be put back.
		if !slices.ContainsFunc(blockers, func(f evidence.Finding) bool { return f.Mend != "" }) {
			lead += "make the real object do what is declared. Failing that, "
		}
	default:
		steps = append(steps, leaf(strong("Counterexample")+provenOnPaper+"they could not be held against the real object."))
	}
	unreadable := slices.ContainsFunc(blockers, func(f evidence.Finding) bool { return f.Gap != nil && f.Partitions == 0 })
	var fix *node
	switch {
	case witnesses != nil:
		// An edit to the facts might excuse the two invocations that were kept, and not the others that ran.
		fix = leaf(lead + "correct the program, and then delete the Observation. If it is the declaration that is wrong, say what really happens.")
	case unreadable:
		// Declaring a way around an object that cannot be read would only hide what it may say.
		fix = leaf(strong("Mend") + ": first let the real object be read, as the obstacle says.")
	case slices.ContainsFunc(blockers, deniesPlacement):
		// No other dispatch makes two topics, or a topic and a proxy, place a key alike.
		fix = mendNode(lead, nil)
	default:
		fix = mendNode(lead, mend.Find(e.verifier, chain, requirement))
	}
	return append(steps, fix)
}

// withOtherFacts adds the findings about facts that own has none for.
func withOtherFacts(own, others []evidence.Finding) []evidence.Finding {
	return slices.Concat(own, slices.DeleteFunc(others, func(other evidence.Finding) bool {
		return slices.ContainsFunc(own, func(f evidence.Finding) bool { return f.Fact == other.Fact })
	}))
}

// declarations is the chain with no real object in sight.
func (e *explainer) declarations(chain *verify.Chain, requirement v1alpha1.Requirement) *verify.Chain {
	objects := map[v1alpha1.ObjectRef]v1alpha1.Object{}
	for _, sharer := range append(chain.Sharers(requirement), verify.Sharer{Chain: chain}) {
		for _, object := range sharer.Objects() {
			objects[object.Ref()] = object
		}
	}
	alone := verify.New(slices.Collect(maps.Values(objects))...)
	alone.Advance(e.verifier.Now())
	// Pinned partitions deny Shared with no real object, and then the pool acts as Separate.
	if slices.ContainsFunc(alone.Chain(chain.Boundary).Argue(requirement).Blockers, deniesPlacement) {
		pool := chain.Pool.DeepCopy()
		pool.Spec.KeyPlacement = v1alpha1.PlacementSeparate
		alone.Put(pool)
	}
	return alone.Chain(chain.Boundary)
}

func deniesPlacement(finding evidence.Finding) bool {
	return finding.Fact == v1alpha1.FactKeyPlacement && finding.Contradicted()
}

func obstacleNodes(obstacles []v1alpha1.Obstacle) (nodes []*node) {
	for _, o := range obstacles {
		nodes = append(nodes, leaf(append([]string{bad(o.Reason) + " " + faint("at "+place(o.ObjectRef, o.Field))}, sentences(o.Message)...)...))
	}
	return nodes
}
