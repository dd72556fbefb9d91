package verify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/verify"
	"conseqa.dev/conseqa-operator/test/fixture"
)

func statusOf(shop *fixture.Shop, boundary v1alpha1.Boundary) *v1alpha1.BoundaryStatus {
	return verify.New(shop.Objects()...).Verify(boundary.Ref()).(v1alpha1.Boundary).BoundaryStatus()
}

// outline reads "Proven Grouping Handover?" or "Refused KeyMismatch@Topic"; ? marks an assumption.
func outline(status *v1alpha1.BoundaryStatus, property v1alpha1.Property) string {
	proof := status.Proofs[slices.IndexFunc(status.Proofs, func(p v1alpha1.Proof) bool { return p.Property == property })]
	words := []string{string(proof.Verdict)}
	for _, premise := range proof.Premises {
		words = append(words, string(premise.Fact)+map[v1alpha1.Basis]string{v1alpha1.BasisAssumed: "?"}[premise.Basis])
	}
	for _, obstacle := range proof.Obstacles {
		words = append(words, fmt.Sprintf("%s@%s", obstacle.Reason, obstacle.ObjectRef.Kind))
	}
	return strings.Join(words, " ")
}

func TestSubscriptionProofs(t *testing.T) {
	type shop = *fixture.Shop
	type want = map[v1alpha1.Property]string
	for name, test := range map[string]struct {
		change func(shop)
		want   want
	}{
		"everything declared": {func(shop) {}, want{
			"Serialized":   "Proven Grouping MemberAssignment MemberConcurrency Handover",
			"Ordered":      "Proven Grouping Ordering MemberAssignment MemberConcurrency Handover NoOvertaking",
			"Deduplicated": "Proven MessageIdentity Deduplication",
			"Retried":      "Proven Delivery Redelivery",
		}},
		"omitted obligations are assumed": {
			func(s shop) { s.Pool.Spec.Handover, s.Subscription.Spec.Dispatch.OnFailure = "", "" },
			want{"Ordered": "Proven Grouping Ordering MemberAssignment MemberConcurrency Handover? NoOvertaking?"},
		},
		"a single lane without a pool needs no grouping": {
			func(s shop) {
				s.UseLanes(v1alpha1.LanesSingle)
				s.Subscription.Spec.Dispatch.PoolRef, s.Topic.Spec.Ordering = nil, v1alpha1.OrderingGlobal
			},
			want{"Ordered": "Proven Ordering LaneAssignment LaneConcurrency Handover? NoOvertaking"},
		},
		"a single lane does not order across groups": {
			func(s shop) { s.UseLanes(v1alpha1.LanesSingle); s.Require(v1alpha1.KeyFields{}) },
			want{"Serialized": "Proven LaneAssignment LaneConcurrency Handover", "Ordered": "Refused KeyMismatch@Topic"},
		},
		"lanes still need their pool's handover": {
			func(s shop) { s.UseLanes(v1alpha1.LanesByGroupingKey); s.Pool.Spec.Handover = v1alpha1.HandoverNone },
			want{"Serialized": "Refused HandoverNotExclusive@ExecutionPool"},
		},
		"unconstrained lanes of unknown concurrency": {
			func(s shop) {
				s.UseLanes(v1alpha1.LanesUnconstrained)
				s.Subscription.Spec.Dispatch.Lanes.Concurrency = v1alpha1.Concurrency{Type: v1alpha1.ConcurrencyUnspecified}
			},
			want{"Serialized": "Refused LanesUnconstrained@Subscription ConcurrencyUnspecified@Subscription"},
		},
		"no dispatch stands alone, but not for order": {
			func(s shop) { s.Subscription.Spec.Dispatch, s.Topic.Spec.Ordering = nil, v1alpha1.OrderingNone },
			want{"Serialized": "Unproven NoDispatch@Subscription", "Ordered": "Refused NoDispatch@Subscription TransportUnordered@Topic"},
		},
		"a mismatch counts once, even under rotation": {
			func(s shop) {
				s.Subscription.Spec.Dispatch.Routing.MemberAssignment = v1alpha1.AssignmentRoundRobin
				s.Topic.Spec.Grouping = fixture.Key("region")
			},
			want{"Ordered": "Refused RoundRobinAssignment@Subscription KeyMismatch@Topic"},
		},
		"one suffix must serve every schema": {
			func(s shop) {
				s.Topic.Spec.Grouping = fixture.KeyBySchema(v1alpha1.Tuple{"order_id.a"}, v1alpha1.Tuple{"order_id.b"})
			},
			want{"Serialized": "Refused KeyMismatch@Topic"},
		},
		"only admitted schemas count": {
			func(s shop) {
				s.Topic.Spec.Grouping = fixture.KeyBySchema(v1alpha1.Tuple{"order_id"}, v1alpha1.Tuple{"ref"})
				s.Topic.Spec.MessageIdentity = fixture.KeyBySchema(v1alpha1.Tuple{"event_id"}, nil)
				s.Subscription.Spec.Messages = []v1alpha1.SchemaName{"Created"}
			},
			want{"Serialized": "Proven Grouping MemberAssignment MemberConcurrency Handover", "Deduplicated": "Proven MessageIdentity Deduplication"},
		},
		"an identifying key needs no order": {
			func(s shop) {
				s.Require(fixture.Key("event_id").KeyFields)
				s.Topic.Spec.Ordering = v1alpha1.OrderingNone
			},
			want{"Ordered": "Proven Grouping MessageIdentity MemberAssignment MemberConcurrency Handover"},
		},
		"identity of some schemas identifies nothing": {
			func(s shop) {
				s.Require(fixture.Key("event_id").KeyFields)
				s.Topic.Spec.MessageIdentity = fixture.KeyBySchema(v1alpha1.Tuple{"event_id"}, nil)
			},
			want{"Serialized": "Refused KeyMismatch@Topic", "Deduplicated": "Unproven MessageIdentityMissing@Topic"},
		},
		"at most once": {
			func(s shop) {
				s.Require(fixture.Key("event_id").KeyFields)
				s.Subscription.Spec.Delivery, s.Subscription.Spec.Dispatch = v1alpha1.DeliveryAtMostOnce, nil
			},
			want{"Ordered": "Proven MessageIdentity Delivery", "Deduplicated": "Proven Delivery", "Retried": "Refused DeliveryNotRetried@Subscription"},
		},
		"discarding under unknown delivery": {
			func(s shop) {
				s.Subscription.Spec.Delivery, s.Subscription.Spec.Deduplication = "", nil
				s.Subscription.Spec.Dispatch.OnFailure = v1alpha1.FailureDiscard
			},
			want{
				"Retried":      "Refused DeliveryUnspecified@Subscription DeliveryNotRetried@Subscription",
				"Deduplicated": "Unproven DeduplicationUndeclared@Subscription",
			},
		},
		"every rule across objects is listed": {
			func(s shop) {
				spec := &s.Subscription.Spec
				s.Topic.Spec.Transport, spec.Ordering = v1alpha1.Transport{Ordering: v1alpha1.OrderingGlobal}, v1alpha1.OrderingNone
				spec.Messages, spec.Boundary = []v1alpha1.SchemaName{"Paid", "Shipped"}, &s.Router.Spec.Boundary
				spec.Deduplication, spec.Dispatch.PoolRef.Name = fixture.KeyBySchema(v1alpha1.Tuple{"id"}, nil), "gone"
			},
			want{"Retried": "Unproven PoolNotFound@ExecutionPool TransportSemanticsAtBothScopes@Subscription SchemaNotOnTopic@Subscription " +
				"SchemaNotMapped@Subscription RoutingWithoutGrouping@Subscription DuplicateBoundary@Subscription"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := fixture.NewShop()
			test.change(s)
			status := statusOf(s, s.Subscription)
			for property, want := range test.want {
				if got := outline(status, property); got != want {
					t.Errorf("%s:\n got %s\nwant %s", property, got, want)
				}
			}
		})
	}
}

func TestGuarantees(t *testing.T) {
	type guarantees = []v1alpha1.Guarantee
	byOrder := v1alpha1.Tuple{"order_id"}
	for name, test := range map[string]struct {
		change func(*fixture.Shop)
		want   guarantees
	}{
		"one key": {
			func(s *fixture.Shop) { s.Topic.Spec.Grouping = fixture.KeyBySchema(byOrder, byOrder) },
			guarantees{{Property: "Serialized", Key: byOrder}, {Property: "Ordered", Key: byOrder}},
		},
		"renamed key": {
			func(s *fixture.Shop) { s.Topic.Spec.Grouping = fixture.KeyBySchema(byOrder, v1alpha1.Tuple{"ref"}) },
			guarantees{{Property: "Serialized", KeyFrom: "Grouping"}, {Property: "Ordered", KeyFrom: "Grouping"}},
		},
		"a single lane under order within groups": {
			func(s *fixture.Shop) { s.UseLanes(v1alpha1.LanesSingle) },
			guarantees{{Property: "Serialized"}, {Property: "Ordered", Key: byOrder}},
		},
		"a grouping that identifies gives no order": {
			func(s *fixture.Shop) { s.Topic.Spec.Transport = v1alpha1.Transport{Grouping: fixture.Key("event_id")} },
			guarantees{{Property: "Serialized", Key: v1alpha1.Tuple{"event_id"}}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := fixture.NewShop()
			test.change(s)
			want := slices.Concat(test.want, guarantees{{Property: "Deduplicated"}, {Property: "Retried"}})
			if diff := cmp.Diff(want, statusOf(s, s.Subscription).Guarantees); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// kubectl get shows both conditions beside the required key.
func TestAConditionIsNotTrueBesideAKeyThatLacksIt(t *testing.T) {
	for required, other := range map[v1alpha1.Property]string{
		v1alpha1.PropertyOrdered: v1alpha1.ConditionSerialized, v1alpha1.PropertySerialized: v1alpha1.ConditionOrdered,
	} {
		for key, want := range map[*v1alpha1.Key]bool{fixture.NewShop().Topic.Spec.Grouping: true, fixture.Key("sku"): false} {
			shop := fixture.NewShop()
			shop.Subscription.Spec.Requirements = []v1alpha1.Requirement{{Name: "only", Property: required, KeyFields: key.KeyFields}}
			if condition := statusOf(shop, shop.Subscription).Condition(other); (condition.Status == "True") != want {
				t.Errorf("with %s by %v: %+v", required, key.KeyFields, condition)
			}
		}
	}
}

func TestHiddenAndMissingTopicsReadAlike(t *testing.T) {
	s := fixture.NewShop()
	s.Topic.Namespace, s.Subscription.Spec.TopicRef.Namespace = "private", "private"
	hidden := statusOf(s, s.Subscription)
	if topic := verify.New(s.Objects()...).Verify(s.Topic.Ref()).(*v1alpha1.Topic); topic.Status.Dependents != 0 {
		t.Errorf("the Topic counts %d subscribers that it does not allow", topic.Status.Dependents)
	}
	s.Topic.Name = "another"
	if diff := cmp.Diff(statusOf(s, s.Subscription), hidden); diff != "" || hidden.Ready() {
		t.Errorf("Ready is %v; missing against hidden: %s", hidden.Ready(), diff)
	}
}

func TestMessagesStayShortAndInert(t *testing.T) {
	s := fixture.NewShop()
	long := v1alpha1.FieldPath("\x1b[31m\n" + strings.Repeat("é", 240))
	s.Require(fixture.Key(slices.Repeat(v1alpha1.Tuple{long}, 8)...).KeyFields)
	s.Pool.Spec = v1alpha1.ExecutionPoolSpec{MemberConcurrency: fixture.Bounded(4), Handover: v1alpha1.HandoverNone}
	s.Topic.Spec.Ordering = v1alpha1.OrderingNone
	ordered := statusOf(s, s.Subscription).Condition(v1alpha1.ConditionOrdered)
	if m := ordered.Message; len(m) > verify.MessageLimit || strings.ContainsAny(m, "\x1b\n\ufffd") || !strings.Contains(m, "TransportUnordered") {
		t.Errorf("%d bytes: %q", len(m), m)
	}
}
