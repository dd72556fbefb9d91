package observe

import (
	"slices"
	"testing"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/verify"
	"conseqa.dev/conseqa-operator/test/fixture"
)

// twoConsumers declares one of orders and one of refunds, which name one entity in a pool with Shared placement.
func twoConsumers(t *testing.T, edits ...func(*fixture.Shop)) (declarations []Declaration) {
	t.Helper()
	var objects []v1alpha1.Object
	var boundaries []v1alpha1.Boundary
	for _, name := range []string{"orders", "refunds"} {
		shop := fixture.NewShop()
		shop.Topic.Name, shop.Subscription.Name, shop.Pool.Spec.KeyPlacement = name, name, v1alpha1.PlacementShared
		spec := &shop.Subscription.Spec
		spec.TopicRef.Name, spec.ObservedBy = v1alpha1.ObjectName(name), &v1alpha1.ObservedBy{Service: "worker", Destination: name}
		spec.Requirements = []v1alpha1.Requirement{
			{Name: "per-order", Property: v1alpha1.PropertySerialized, KeyFields: fixture.Key("order_id").KeyFields},
		}
		spec.Requirements[0].Entity = "order"
		for _, edit := range edits {
			edit(shop)
		}
		objects, boundaries = append(objects, shop.Topic, shop.Subscription), append(boundaries, shop.Subscription)
		if name == "orders" {
			objects = append(objects, shop.Pool)
		}
	}
	verifier := verify.New(objects...)
	for _, boundary := range boundaries {
		d, accepted := DeclarationOf(verifier.Chain(boundary))
		if !accepted {
			t.Fatal(verifier.Chain(boundary).Rejections)
		}
		declarations = append(declarations, d)
	}
	return declarations
}

func TestOverlapAcrossAnEntity(t *testing.T) {
	type edits = []func(*fixture.Shop)
	inLanes := func(s *fixture.Shop) {
		s.UseLanes(v1alpha1.LanesByGroupingKey)
		s.Pool.Spec.MemberConcurrency = fixture.Bounded(8)
	}
	singleLane := func(s *fixture.Shop) { s.UseLanes(v1alpha1.LanesSingle) }
	twoFields := func(s *fixture.Shop) {
		s.Topic.Spec.Grouping = fixture.Key("tenant", "order_id")
		s.Subscription.Spec.Requirements[0].KeyFields = s.Topic.Spec.Grouping.KeyFields
	}
	separate := func(s *fixture.Shop) { s.Pool.Spec.KeyPlacement = v1alpha1.PlacementSeparate }
	ownEntity := func(s *fixture.Shop) { s.Subscription.Spec.Requirements[0].Entity = s.Topic.Name }
	apart := func(key string, start int) []sent {
		return []sent{{end: 5000}, {from: "refunds", pod: "b", key: key, partition: 3, start: start, end: 9000}}
	}
	placement := []string{"KeyPlacement"}
	for _, c := range []struct {
		name  string
		edits edits
		spans []sent
		want  []string
	}{
		{"one key on two members", nil, apart("k", 1000), placement},
		{"within the clocks' error", nil, apart("k", 4500), nil},
		{"two keys", nil, apart("other", 1000), nil},
		{"two keys in a single lane", edits{singleLane}, apart("other", 1000), placement},
		{"in one serial member", nil, twice(sent{}, sent{from: "refunds"}), []string{"MemberConcurrency"}},
		{"in two processes of one pod", nil, twice(sent{}, sent{from: "refunds", trace: 1, process: 1}), placement},
		{"in one member's lanes", edits{inLanes}, twice(sent{}, sent{from: "refunds", trace: 1}), placement},
		{"once in one member's lanes", edits{inLanes}, twice(sent{}, sent{from: "refunds", trace: 1})[:2], nil},
		{"one handler may call the other", edits{inLanes}, twice(sent{}, sent{from: "refunds"}), nil},
		{"record keys of two fields, in an unknown order", edits{twoFields}, apart("k", 1000), nil},
		{"separate placement", edits{separate}, apart("k", 1000), nil},
		{"two entities", edits{ownEntity}, apart("k", 1000), nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := New(Options{})
			e.Declare(twoConsumers(t, c.edits...), epoch)
			feed(e, c.spans...)
			if got := denied(e); !slices.Equal(got, c.want) {
				t.Errorf("denied %v, want %v", got, c.want)
			}
		})
	}
}
