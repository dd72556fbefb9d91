package observe

import (
	"fmt"
	"slices"
	"time"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/verify"
)

// Entity is one that a boundary shares with others. Where two boundaries have an equal Entity,
// equal keys in their spans are equal dispatch keys.
type Entity struct {
	Name string
	// KeyForm is how spans spell the dispatch key.
	KeyForm string
}

const (
	noKeyForm    = "none"
	oneValueForm = "one value"
)

// entitiesOf lists those whose proof rests on the pool's key placement. Only that proof shows that
// the boundaries share a pool, that each runs a key once at a time, and that their dispatch keys correspond.
func entitiesOf(chain *verify.Chain) (entities []Entity) {
	placed := func(p v1alpha1.Premise) bool { return p.Fact == v1alpha1.FactKeyPlacement }
	for _, requirement := range chain.Boundary.Required() {
		if requirement.Entity == "" || !slices.ContainsFunc(chain.Prove(requirement).Premises, placed) {
			continue
		}
		if form, known := keyForm(chain); known {
			entities = append(entities, Entity{requirement.Entity, form})
		}
	}
	return entities
}

// keyForm returns false for several fields in one value: two producers may join them in different orders.
func keyForm(chain *verify.Chain) (form string, known bool) {
	dispatchKey, _ := chain.DispatchKey()
	if dispatchKey.Omitted() {
		return noKeyForm, true
	}
	fields, attributes := len(dispatchKey.In(chain.Schemas[0])), chain.Boundary.Observed().KeyAttributes
	if fields == 1 && len(attributes) <= 1 {
		return oneValueForm, true
	}
	return fmt.Sprintf("%q", attributes), len(attributes) >= fields
}

// judgeEntities finds one dispatch key running through two boundaries at once.
func (b *boundary) judgeEntities(h hasher, r run, k key, now time.Time) {
	for _, entity := range b.Entities {
		hash := h.text(h.text(0, entity.Name), entity.KeyForm)
		switch {
		case entity.KeyForm == noKeyForm:
			r.key = 0
			hash >>= lowestShare
		case k.hash == 0:
			continue
		default:
			hash = h.number(hash, k.hash)
			r.key = hash
		}
		if t := b.pool.entities.track(hash); t != nil && !t.has(&r) {
			b.judgePlacement(t, b.pool.entities.add(t, &r, now), now)
		}
	}
}

// judgePlacement leaves an overlap in a serial member to judgeMember, which denies the concurrency.
// In any other member each boundary's own lanes may be serial, so all that is sure is that the keys did not meet in one.
func (b *boundary) judgePlacement(t *track, at int, now time.Time) {
	r := &t.runs[at]
	near := t.near(r)
	for i := range near {
		other := &near[i]
		blamesGrouping := r.key != 0 && onTwoPartitions(other, r)
		if other.boundary == r.boundary || blamesGrouping || !overlap(other, r) && !overlapInPod(other, r) {
			continue
		}
		if !sameMember(other, r) && overlap(other, r) {
			b.deny(v1alpha1.FactKeyPlacement, other, r, 2, now)
			return
		}
		// In one trace, one handler may have called the other.
		if inSerialMember := b.MemberConcurrency.Limit == 1 && sameMember(other, r); !inSerialMember && other.trace != r.trace {
			b.suspect(v1alpha1.FactKeyPlacement, pair(other, r), now)
			return
		}
	}
}
