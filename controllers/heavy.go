package controllers

import (
	"sync"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// heavySpec is the size past which a status write costs the API server far more than it costs us, since it decodes the whole spec.
const heavySpec = 32 << 10

// heavyObjects are those with such a spec. They have a lock of their own, because the queue asks both under the cache's lock and outside it.
type heavyObjects struct{ refs sync.Map }

func (h *heavyObjects) set(ref v1alpha1.ObjectRef, heavy bool) {
	if heavy {
		h.refs.Store(ref, nil)
	} else {
		h.refs.Delete(ref)
	}
}

func (h *heavyObjects) has(ref v1alpha1.ObjectRef) bool {
	_, found := h.refs.Load(ref)
	return found
}
