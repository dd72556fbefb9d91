package controllers

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/controllers/metrics"
	"conseqa.dev/conseqa-operator/internal/verify"
)

// statusWriter verifies one object, and writes its status if that differs.
type statusWriter struct {
	client       client.Client
	cache        *cache
	events       *announcer
	work         *metrics.Work
	settlePeriod time.Duration
	// proving lets a namespace use one core, however many writers it has.
	proving   keymutex.KeyMutex
	conflicts workqueue.TypedRateLimiter[v1alpha1.ObjectRef]
}

func newBackoff() workqueue.TypedRateLimiter[v1alpha1.ObjectRef] {
	return workqueue.NewTypedItemExponentialFailureRateLimiter[v1alpha1.ObjectRef](20*time.Millisecond, 15*time.Second)
}

// Reconcile implements reconcile.TypedReconciler.
func (w *statusWriter) Reconcile(ctx context.Context, ref v1alpha1.ObjectRef) (reconcile.Result, error) {
	untilStalled, err := w.sync(ctx, ref)
	switch {
	case err == nil:
		w.conflicts.Forget(ref)
		return reconcile.Result{RequeueAfter: untilStalled}, nil
	case apierrors.IsConflict(err), apierrors.IsNotFound(err), errors.Is(err, context.Canceled):
		// Routine: the object changed under us, or the operator is stopping.
		w.work.Wrote(metrics.WriteOvertaken)
		log.FromContext(ctx).V(1).Info("Status write was overtaken", "object", ref.String())
		return reconcile.Result{RequeueAfter: w.conflicts.When(ref)}, nil
	}
	w.work.Wrote(metrics.WriteFailed)
	return reconcile.Result{}, fmt.Errorf("write the status of %s: %w", ref, err)
}

func (w *statusWriter) sync(ctx context.Context, ref v1alpha1.ObjectRef) (untilStalled time.Duration, err error) {
	stored, verified := w.verify(ref)
	if verified == nil {
		return 0, nil
	}
	untilStalled, err = w.store(ctx, stored, verified)
	if isTooLarge(err) {
		return w.store(ctx, stored, verify.TooLarge(stored))
	}
	return untilStalled, err
}

// verify returns an object as stored and with the status that it should have.
// Both are nil if it is gone, or if it must wait and is sure to be queued again.
func (w *statusWriter) verify(ref v1alpha1.ObjectRef) (stored, verified v1alpha1.Object) {
	w.proving.LockKey(ref.Namespace)
	defer func() { _ = w.proving.UnlockKey(ref.Namespace) }() // it never fails
	start := time.Now()
	state, current := w.cache.read(ref)
	if !current || state.Objects().Get(ref) == nil || state.awaitsList(ref) {
		return nil, nil
	}
	stored, verified = state.Objects().Get(ref), state.Verify(ref)
	w.work.Verification.Observe(time.Since(start).Seconds())
	if state.mayBeStale(ref) && !claimsNoMore(verified, stored) {
		w.cache.hold(ref, state)
		return nil, nil
	}
	return stored, verified
}

// isTooLarge also knows etcd's two refusals, which the server passes on only as text.
func isTooLarge(err error) bool {
	return err != nil && (apierrors.IsRequestEntityTooLargeError(err) ||
		strings.Contains(err.Error(), "request is too large") || strings.Contains(err.Error(), "message larger than max"))
}

func (w *statusWriter) store(ctx context.Context, stored, verified v1alpha1.Object) (untilStalled time.Duration, err error) {
	untilStalled = ApplyClock(verified.CommonStatus(), stored.CommonStatus(), time.Now(), w.settlePeriod)
	// The two share all but their status, which DeepEqual sees by the pointers.
	if reflect.DeepEqual(stored, verified) {
		return untilStalled, nil
	}
	// The copy carries the resourceVersion that was verified, which guards the
	// write. It is deep because the client decodes the reply into it.
	written := verified.DeepCopyObject().(v1alpha1.Object)
	if err := w.client.Status().Update(ctx, written); err != nil {
		return 0, err
	}
	w.work.Wrote(metrics.WriteSucceeded)
	if written.GetResourceVersion() != stored.GetResourceVersion() {
		w.cache.replaced(stored)
	}
	if stored.CommonStatus().Ready() != verified.CommonStatus().Ready() {
		w.events.announce(verified)
	}
	return untilStalled, nil
}
