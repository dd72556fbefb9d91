package controllers

import (
	"context"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	eventsclient "k8s.io/client-go/kubernetes/typed/events/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// eventBacklog bounds the Events that wait; past it they are dropped.
const eventBacklog = 2000

// announce records that an object has become Ready, or has stopped being so.
func announce(recorder events.EventRecorder, object v1alpha1.Object) {
	ready, eventType := object.CommonStatus().Condition(v1alpha1.ConditionReady), corev1.EventTypeWarning
	if object.CommonStatus().Ready() {
		eventType = corev1.EventTypeNormal
	}
	recorder.Eventf(object, nil, eventType, ready.Reason, "Verify", "%s", ready.Message)
}

func startEvents(ctx context.Context, mgr manager.Manager) (events.EventRecorder, error) {
	client, err := eventsclient.NewForConfig(mgr.GetConfig())
	if err != nil {
		return nil, err
	}
	broadcaster := events.NewBroadcaster(&oneAtATime{EventSink: &events.EventSinkImpl{Interface: client}})
	return broadcaster.NewRecorder(mgr.GetScheme(), v1alpha1.GroupVersion.Group+"/"+Name), broadcaster.StartRecordingToSinkWithContext(ctx)
}

// oneAtATime keeps Events from racing the status writes for the server: the recorder would send a whole burst at once.
type oneAtATime struct {
	events.EventSink
	turn    sync.Mutex
	waiting atomic.Int32
}

func (s *oneAtATime) Create(ctx context.Context, event *eventsv1.Event) (*eventsv1.Event, error) {
	defer s.waiting.Add(-1)
	if s.waiting.Add(1) > eventBacklog {
		return event, nil
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return s.EventSink.Create(ctx, event)
}
