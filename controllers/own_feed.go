package controllers

import (
	"hash/maphash"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// ownFeed follows one of our kinds. No event is filtered away: one for a status
// repairs a hand edit, or resumes a skipped write.
type ownFeed struct {
	cache  *cache
	client client.WithWatch
	kind   v1alpha1.Kind
	health
	listed bool
}

// version is an object, and a hash of its spec. The generation would not do: a restore of etcd can reuse one.
type version struct {
	object v1alpha1.Object
	spec   uint64
	heavy  bool
}

var specSeed = maphash.MakeSeed()

func (*ownFeed) Reduce(whole runtime.Object) version {
	object := whole.(v1alpha1.Object)
	spec := v1alpha1.MeasureSpec(object)
	Compact(object)
	return version{object, maphash.Bytes(specSeed, spec), len(spec) > heavySpec}
}

func (f *ownFeed) Replace(versions []version) {
	listed := sets.New[v1alpha1.ObjectRef]()
	for _, v := range versions {
		listed.Insert(v.object.Ref())
		f.cache.put(v)
	}
	for object := range f.cache.view().Objects().All() {
		if ref := object.Ref(); ref.Kind == f.kind && !listed.Has(ref) {
			f.cache.remove(ref)
		}
	}
}

func (f *ownFeed) Put(v version) { f.cache.put(v) }

func (f *ownFeed) Remove(v version) { f.cache.remove(v.object.Ref()) }

func (f *ownFeed) Report(err error) {
	f.cache.mu.Lock()
	defer f.cache.mu.Unlock()
	f.note(err, time.Now())
	if err != nil {
		return
	}
	if !f.listed {
		f.listed = true
		if f.cache.listed() {
			for object := range f.cache.verifier.Objects().All() {
				f.cache.supply(object.Ref())
			}
		}
	}
	f.cache.resume()
}
