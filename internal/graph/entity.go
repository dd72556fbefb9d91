package graph

import (
	"slices"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
	"conseqa.dev/conseqa-operator/internal/verify/snapshot"
)

// kindEntity names no resource. An entity stands among the pools, joined to each boundary that names it.
const kindEntity v1alpha1.Kind = "Entity"

func (b *builder) entity(entity snapshot.Entity) *node {
	at := place{v1alpha1.ObjectRef{Kind: kindEntity, Namespace: entity.Namespace, Name: entity.Name}, entity.Namespace}
	if n := b.nodes[at]; n != nil {
		return n
	}
	n, peers := b.add(at), b.verifier.Objects().Peers(entity)
	n.say(line{text: "named by " + text.Count(len(peers), "requirement")})
	n.unknown = slices.ContainsFunc(peers, b.partlyHidden)
	if n.unknown {
		n.say(unknownLine)
	} else {
		worst := b.worstVerdict(peers, entity.Name)
		n.sayAndTint(verdictTones[worst], string(worst))
	}
	return n
}

func (b *builder) worstVerdict(peers []v1alpha1.ObjectRef, entity string) v1alpha1.Verdict {
	worst := v1alpha1.VerdictProven
	for _, ref := range peers {
		sharer := b.verifier.Sharer(ref, entity)
		if verdict := sharer.Argue(sharer.Requirement).Verdict(); verdictTones[verdict].worseThan(verdictTones[worst]) {
			worst = verdict
		}
	}
	return worst
}
