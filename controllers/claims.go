package controllers

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// claimsNoMore reports whether a status at most withdraws something, which is safe even on a stale cache.
func claimsNoMore(verified, stored v1alpha1.Object) bool {
	sameSpec := verified.CommonStatus().ObservedGeneration == stored.CommonStatus().ObservedGeneration
	return sameSpec && claims(stored).IsSuperset(claims(verified))
}

// claims lists all that a status says holds.
func claims(object v1alpha1.Object) sets.Set[string] {
	held := sets.New[string]()
	for _, condition := range object.CommonStatus().Conditions {
		if condition.Status == metav1.ConditionTrue {
			held.Insert("condition " + condition.Type)
		}
	}
	if boundary, isBoundary := object.(v1alpha1.Boundary); isBoundary {
		for _, proof := range boundary.BoundaryStatus().Proofs {
			if proof.Verdict == v1alpha1.VerdictProven {
				held.Insert("proof " + proof.Name)
			}
		}
		for _, guarantee := range boundary.BoundaryStatus().Guarantees {
			held.Insert(fmt.Sprint("guarantee ", guarantee))
		}
	}
	return held
}
