package counterexample

import "conseqa.dev/conseqa-operator/api/v1alpha1"

// missLimit bounds the pairs of different schemas whose payloads are built and then found not to fit.
// That happens only with a key that repeats a path, or holds one inside another.
const missLimit = 256

// pair returns two distinct messages that agree on one key and, if differ is
// given, not on that one; or nil if no admitted schemas allow it. The fields of
// the shown keys are filled in too.
func (f finder) pair(agree v1alpha1.KeyFields, differ *v1alpha1.KeyFields, shown []v1alpha1.KeyFields) []Message {
	schemas := f.Schemas
	identities := anchoring{}.of(f.identity(), agree, schemas)
	differences := make(anchors, len(schemas))
	if differ != nil {
		differences = anchoring{}.of(*differ, agree, schemas)
	}
	misses := 0
	// Two schemas read better than one, so a schema meets itself last.
	for i, first := range schemas {
		hasIdentity := f.identity().In(first) != nil
		for offset := range schemas {
			j := (i + offset + 1) % len(schemas)
			hopeless := hasIdentity && identities.forceAgreement(i, j) || differences.forceAgreement(i, j)
			if hopeless || i != j && misses >= missLimit {
				continue
			}
			two := f.unified(first, schemas[j], agree, shown)
			if f.distinct(two) && (differ == nil || !two.agree(*differ)) {
				return two.messages()
			}
			misses++
		}
	}
	return nil
}

// unified returns two payloads that agree on the key, and on nothing that does not follow.
func (f finder) unified(first, second v1alpha1.SchemaName, agree v1alpha1.KeyFields, shown []v1alpha1.KeyFields) payloads {
	two := payloads{{first, &value{}}, {second, &value{}}}
	two.equate(agree.In(first), agree.In(second))
	two.mention(shown...)
	two.mention(f.identity())
	return two
}

// distinct reports whether the payloads can be those of two logical messages.
func (f finder) distinct(two payloads) bool {
	if !two.finite() {
		return false
	}
	identity := f.identity()
	return identity.In(two[0].schema) == nil || !two.agree(identity)
}

// single returns one message, with its identity and the fields of the shown keys.
func (f finder) single(shown ...v1alpha1.KeyFields) []Message {
	one := payloads{{f.Schemas[0], &value{}}}
	one.mention(shown...)
	one.mention(f.identity())
	return one.messages()
}

func (f finder) identity() v1alpha1.KeyFields {
	if f.Topic == nil || f.Topic.Spec.MessageIdentity == nil {
		return v1alpha1.KeyFields{}
	}
	return f.Topic.Spec.MessageIdentity.KeyFields
}
