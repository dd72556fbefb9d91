package integration

import (
	"testing"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// shop is one object of each kind in a namespace of its own. Together they are Ready.
type shop struct {
	namespace    string
	topic        *v1alpha1.Topic
	pool         *v1alpha1.ExecutionPool
	subscription *v1alpha1.Subscription
	router       *v1alpha1.Router
}

// newShop returns objects that are yet to be created.
func newShop(t *testing.T) shop {
	t.Helper()
	s := shop{namespace: newNamespace(t)}
	for _, object := range load(t, "../testdata/shop.yaml") {
		object.SetNamespace(s.namespace)
		switch object := object.(type) {
		case *v1alpha1.Topic:
			s.topic = object
		case *v1alpha1.ExecutionPool:
			s.pool = object
		case *v1alpha1.Subscription:
			s.subscription = object
		case *v1alpha1.Router:
			s.router = object
		}
	}
	return s
}

// readyShop creates a shop, and waits for its last status.
func readyShop(t *testing.T) shop {
	t.Helper()
	s := newShop(t)
	create(t, s.topic, s.pool, s.subscription, s.router)
	s.awaitReady(t)
	return s
}

func (s shop) awaitReady(t *testing.T) {
	t.Helper()
	await(t, s.subscription, "Ready=True Accepted=True Serialized=True Ordered=True per-order=Proven")
	await(t, s.router, "Ready=True Accepted=True Serialized=True per-account=Proven")
	awaitDependents(t, s.topic, &s.topic.Status, 1, 0)
	awaitDependents(t, s.pool, &s.pool.Status, 2, 0)
}
