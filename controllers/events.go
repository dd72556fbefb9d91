package controllers

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	eventsclient "k8s.io/client-go/kubernetes/typed/events/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// eventBacklog bounds the Events that wait; past it they are dropped.
const eventBacklog = 2000

// eventRetries take about two minutes, which outlasts a restart of the API server.
var eventRetries = wait.Backoff{Duration: time.Second, Factor: 2, Steps: 8}

// announce records that an object has become Ready, or has stopped being so.
func announce(recorder events.EventRecorder, object v1alpha1.Object) {
	ready, eventType := object.CommonStatus().Condition(v1alpha1.ConditionReady), corev1.EventTypeWarning
	if object.CommonStatus().Ready() {
		eventType = corev1.EventTypeNormal
	}
	recorder.Eventf(object, nil, eventType, ready.Reason, "Verify", "%s", ready.Message)
}

// startEvents returns a recorder whose Events are sent one at a time, so that they do not slow the status writes.
// The library's own sender starts a goroutine for each Event, and keeps each for minutes in case it repeats. Ours never do.
func startEvents(ctx context.Context, mgr manager.Manager) (events.EventRecorder, error) {
	client, err := eventsclient.NewForConfig(mgr.GetConfig())
	if err != nil {
		return nil, err
	}
	waiting := make(chan *eventsv1.Event, eventBacklog)
	go func() {
		for {
			select {
			case event := <-waiting:
				sendEvent(ctx, client, event)
			case <-ctx.Done():
				return
			}
		}
	}()
	broadcaster := events.NewBroadcaster(nil)
	_, err = broadcaster.StartEventWatcher(func(event runtime.Object) {
		select {
		case waiting <- event.(*eventsv1.Event):
		default:
		}
	})
	return broadcaster.NewRecorder(mgr.GetScheme(), v1alpha1.GroupVersion.Group+"/"+Name), err
}

func sendEvent(ctx context.Context, client eventsclient.EventsGetter, event *eventsv1.Event) {
	// One that timed out is not sent again, or a tenant whose writes hang would hold up the others' Events for minutes.
	unreachable := func(err error) bool {
		_, answered := errors.AsType[*apierrors.StatusError](err)
		return !answered && ctx.Err() == nil && !errors.Is(err, context.DeadlineExceeded)
	}
	err := retry.OnError(eventRetries, unreachable, func() error {
		ctx, cancel := context.WithTimeout(ctx, writeTimeout)
		defer cancel()
		_, err := client.Events(event.Namespace).Create(ctx, event, metav1.CreateOptions{})
		return err
	})
	// An Event exists already if only the reply to it was lost.
	if err != nil && ctx.Err() == nil && !apierrors.IsAlreadyExists(err) {
		log.FromContext(ctx).Error(err, "Could not send an Event", "namespace", event.Namespace, "name", event.Regarding.Name)
	}
}
