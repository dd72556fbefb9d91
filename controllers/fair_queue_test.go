package controllers

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

func TestNamespacesTakeTurns(t *testing.T) {
	queue := NewFairQueue()
	defer queue.ShutDown()
	for _, id := range []string{"a1", "a2", "a1", "a3", "b1", "c1", "b2"} {
		queue.Add(v1alpha1.ObjectRef{Namespace: id[:1], Name: id})
	}
	var got []string
	for queue.Len() > 0 {
		ref, _ := queue.Get()
		got = append(got, ref.Name)
	}
	if want := []string{"a1", "b1", "c1", "a2", "b2", "a3"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestANamespaceWritesOneHeavyObjectAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := newFairQueue(func(ref v1alpha1.ObjectRef) bool { return strings.HasPrefix(ref.Name, "heavy") })
		started := make(chan string, AllWriters)
		go func() {
			for ref, shutdown := queue.Get(); !shutdown; ref, shutdown = queue.Get() {
				started <- ref.Namespace + "/" + ref.Name
			}
		}()
		ref := func(id string) v1alpha1.ObjectRef { return v1alpha1.ObjectRef{Namespace: id[:1], Name: id[2:]} }
		wantStarted := func(after string, want ...string) {
			t.Helper()
			synctest.Wait()
			var got []string
			for len(started) > 0 {
				got = append(got, <-started)
			}
			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Errorf("after %s, %v started, want %v", after, got, want)
			}
		}
		for _, id := range []string{"a/heavy1", "a/heavy2", "a/heavy3", "a/light", "b/heavy1"} {
			queue.Add(ref(id))
		}
		wantStarted("all were added", "a/heavy1", "a/light", "b/heavy1")
		queue.Done(ref("a/light"))
		queue.Done(ref("b/heavy1"))
		wantStarted("the others ended")
		queue.Done(ref("a/heavy1"))
		wantStarted("the heavy one ended", "a/heavy2")
		queue.ShutDown()
		queue.Done(ref("a/heavy2"))
		wantStarted("a shutdown")
	})
}

func TestHungNamespacesLeaveWritersFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const objects = 100
		queue := NewFairQueue()
		defer queue.ShutDown()
		started, recovered := make(chan v1alpha1.ObjectRef, 4*objects), make(chan struct{})
		for range AllWriters {
			go func() {
				for ref, shutdown := queue.Get(); !shutdown; ref, shutdown = queue.Get() {
					started <- ref
					if ref.Namespace != "healthy" {
						<-recovered
					}
					queue.Done(ref)
				}
			}()
		}
		for _, step := range []struct {
			namespace string
			starts    int
		}{{"a", Writers}, {"b", Writers / 2}, {"c", Writers / 4}, {"healthy", objects}} {
			before := len(started)
			for i := range objects {
				queue.Add(v1alpha1.ObjectRef{Namespace: step.namespace, Name: fmt.Sprint(i)})
			}
			synctest.Wait()
			if got := len(started) - before; got != step.starts {
				t.Errorf("namespace %s started %d writes, want %d", step.namespace, got, step.starts)
			}
		}
		close(recovered)
		synctest.Wait()
		if len(started) != cap(started) {
			t.Errorf("%d writes after recovery, want %d", len(started), cap(started))
		}
	})
}
