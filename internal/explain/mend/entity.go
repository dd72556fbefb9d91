package mend

import (
	"cmp"
	"slices"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/verify"
	"conseqa.dev/conseqa-operator/internal/verify/impact"
)

// design is one way for all the boundaries of an entity to dispatch alike. An entity
// has too many facts to try each set of edits, but few designs.
type design struct {
	pool *v1alpha1.ExecutionPool
	// lanes is empty for routing.
	lanes v1alpha1.LaneAssignment
	// model is the one whose dispatch key the others follow. With none, each dispatches by its whole required key.
	model *verify.Sharer
}

func findForEntity(verifier *verify.Verifier, own, other verify.Sharer) (best *Mend) {
	all := own.Sharers(own.Requirement)
	var objects []v1alpha1.Object
	for _, sharer := range all {
		if !sharer.Accepted() || separateServices(own.Chain, sharer.Chain) {
			return nil
		}
		objects = append(objects, sharer.Objects()...)
	}
	slices.SortFunc(objects, func(a, b v1alpha1.Object) int { return a.Ref().Compare(b.Ref()) })
	objects = slices.Compact(objects)

	var plans [][]Edit
	for _, d := range designs(own, other) {
		if edits, possible := d.edits(all); possible {
			plans = append(plans, edits)
		}
	}
	slices.SortStableFunc(plans, func(a, b []Edit) int { return cmp.Compare(factsIn(a), factsIn(b)) })
	for _, edits := range plans {
		if best != nil && factsIn(edits) > factsIn(best.Edits) {
			break
		}
		if trial := impact.Try(verifier, impact.Put(Apply(edits, objects...)...)); proves(trial.After, own.Ref, own.Requirement) {
			best = cheaper(best, &Mend{edits, trial.Lost()})
		}
	}
	return best
}

// separateServices reports whether the pools are two different workloads, which no edit to a declaration can join.
func separateServices(a, b *verify.Chain) bool {
	if a.Pool == nil || b.Pool == nil {
		return false
	}
	first, _ := a.Pool.RealizedBy()
	second, _ := b.Pool.RealizedBy()
	return first.Name != "" && second.Name != "" && first != second
}

// designs lists first those that change this boundary, and not the other.
func designs(own, other verify.Sharer) (all []design) {
	for _, pool := range slices.Compact([]*v1alpha1.ExecutionPool{other.Pool, own.Pool}) {
		if pool == nil {
			continue
		}
		for _, model := range []*verify.Sharer{&other, &own, nil} {
			all = append(all, design{pool, "", model}, design{pool, v1alpha1.LanesByGroupingKey, model})
		}
		all = append(all, design{pool, v1alpha1.LanesSingle, nil})
	}
	return all
}

func (d design) edits(all []verify.Sharer) (edits []Edit, possible bool) {
	edits = d.poolEdits(all)
	type field struct {
		object v1alpha1.ObjectRef
		path   string
	}
	edited := map[field]bool{}
	for _, sharer := range all {
		own, possible := d.boundaryEdits(sharer)
		if !possible {
			return nil, false
		}
		for _, edit := range own {
			// Two that read one Topic ask for the same edit.
			if at := (field{edit.Object, edit.Field}); !edited[at] {
				edited[at] = true
				edits = append(edits, edit)
			}
		}
	}
	return edits, true
}

func (d design) poolEdits(all []verify.Sharer) (edits []Edit) {
	pool, spec := d.pool.Ref(), d.pool.Spec
	if spec.KeyPlacement != v1alpha1.PlacementShared {
		edits = append(edits, declare(pool, v1alpha1.FactKeyPlacement, v1alpha1.PlacementShared,
			"Equal keys meet whichever way they enter, as with co-partitioned topics in one consumer group."))
	}
	if d.lanes == "" && !serial(spec.MemberConcurrency) {
		edits = append(edits, serialMembers(pool))
	}
	noBroker := slices.ContainsFunc(all, func(s verify.Sharer) bool { return s.Router != nil || handoverFor(s.Chain) == v1alpha1.HandoverLease })
	denied := slices.ContainsFunc(all, func(s verify.Sharer) bool {
		finding, _ := s.Finding(v1alpha1.FactHandover)
		return s.Pool == d.pool && finding.Contradicted()
	})
	wanted := v1alpha1.HandoverBroker
	if noBroker {
		wanted = v1alpha1.HandoverLease
	}
	notExclusive := spec.Handover == v1alpha1.HandoverNone || spec.Handover == v1alpha1.HandoverBroker && noBroker
	if (denied || notExclusive) && spec.Handover != wanted {
		edits = append(edits, handOverBy(pool, wanted))
	}
	return edits
}

func serial(concurrency v1alpha1.Concurrency) bool {
	return concurrency.Limit != nil && *concurrency.Limit == 1
}

const moved = "These invocations run in that pool's workers."

func (d design) boundaryEdits(s verify.Sharer) (edits []Edit, possible bool) {
	if d.lanes == v1alpha1.LanesSingle {
		if s.Router != nil {
			return nil, false
		}
		return d.dispatchEdits(s.Chain), true
	}
	key := s.Requirement.KeyFields
	if d.model != nil {
		key = d.model.DispatchKeyFor(s)
	}
	switch {
	case key.Omitted() || s.Router != nil && d.lanes != "":
		return nil, false
	case s.Router != nil:
		edits = slices.DeleteFunc(routerEdits(s.Chain, key.Key), func(e Edit) bool { return e.changesNothing(s.Objects()) })
		return append(edits, d.moveEdits(s.Chain)...), true
	}
	regrouped := s.Grouping == nil || slices.ContainsFunc(s.Schemas, func(schema v1alpha1.SchemaName) bool {
		return !slices.Equal(s.Grouping.In(schema), key.In(schema))
	})
	if regrouped {
		edits = append(edits, groupingEdit(s.Chain, key))
	}
	return slices.Concat(pinEdits(s.Chain), edits, d.dispatchEdits(s.Chain)), true
}

func (d design) dispatchEdits(c *verify.Chain) (edits []Edit) {
	if switches := c.Subscription.Spec.Dispatch == nil || (c.Lanes == nil) != (d.lanes == ""); switches {
		return []Edit{d.wholeDispatch(c)}
	}
	if d.lanes == "" && c.Assignment != v1alpha1.AssignmentConsistentHash {
		edits = append(edits, routingEdit(c))
	}
	if d.lanes != "" && c.Lanes.Assignment != d.lanes {
		edits = append(edits, laneEdit(c, d.lanes))
	}
	if d.lanes != "" && !serial(c.Lanes.Concurrency) {
		edits = append(edits, serialLanes(c))
	}
	return append(edits, d.moveEdits(c)...)
}

func (d design) wholeDispatch(c *verify.Chain) Edit {
	dispatch, reality := v1alpha1.Dispatch{PoolRef: d.poolRef(), OnFailure: c.OnFailure, Routing: &hashedByGrouping}, hashing
	if d.lanes != "" {
		dispatch.Routing, dispatch.Lanes = nil, &v1alpha1.Lanes{Assignment: d.lanes, Concurrency: v1alpha1.Serial()}
		reality = laneRealities[d.lanes]
	}
	edit := set(c.Ref, "spec.dispatch", dispatch, reality)
	edit.facts = 3 // a switch touches the one fact of routing and the two of lanes
	if c.Pool != d.pool {
		edit.facts++
		edit.Reality += " " + moved
	}
	return edit
}

func (d design) moveEdits(c *verify.Chain) []Edit {
	switch {
	case c.Pool == d.pool:
		return nil
	case c.Router != nil:
		return []Edit{set(c.Ref, "spec.poolRef", d.poolRef(), moved)}
	}
	return []Edit{set(c.Ref, "spec.dispatch.poolRef", d.poolRef(), moved)}
}

func (d design) poolRef() *v1alpha1.PoolRef {
	return &v1alpha1.PoolRef{Name: v1alpha1.ObjectName(d.pool.Name)}
}
