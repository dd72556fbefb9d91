package controllers

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	eventsclient "k8s.io/client-go/kubernetes/typed/events/v1"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// eventBacklog bounds the Events that wait; past it they are dropped.
const eventBacklog = 2000

// announcer gives the recorder one Event at a time. Left to itself, the recorder sends a
// whole burst at once, each from a goroutine of its own, which slows the status writes.
type announcer struct {
	events.EventSink
	waiting chan announcement
	sent    chan struct{}
}

type announcement struct {
	about corev1.ObjectReference
	ready metav1.Condition
}

func startAnnouncer(ctx context.Context, mgr manager.Manager) (*announcer, error) {
	client, err := eventsclient.NewForConfig(mgr.GetConfig())
	if err != nil {
		return nil, err
	}
	a := &announcer{&events.EventSinkImpl{Interface: client}, make(chan announcement, eventBacklog), make(chan struct{}, 1)}
	broadcaster := events.NewBroadcaster(a)
	go a.run(ctx, broadcaster.NewRecorder(mgr.GetScheme(), v1alpha1.GroupVersion.Group+"/"+Name))
	return a, broadcaster.StartRecordingToSinkWithContext(ctx)
}

// announce says that an object has become Ready, or has stopped being so.
func (a *announcer) announce(object v1alpha1.Object) {
	about := corev1.ObjectReference{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: string(object.Ref().Kind),
		Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(), ResourceVersion: object.GetResourceVersion(),
	}
	select {
	case a.waiting <- announcement{about, *object.CommonStatus().Condition(v1alpha1.ConditionReady)}:
	default:
	}
}

func (a *announcer) run(ctx context.Context, recorder events.EventRecorder) {
	for {
		select {
		case <-ctx.Done():
			return
		case next := <-a.waiting:
			eventType := corev1.EventTypeWarning
			if next.ready.Status == metav1.ConditionTrue {
				eventType = corev1.EventTypeNormal
			}
			recorder.Eventf(&next.about, nil, eventType, next.ready.Reason, "Verify", "%s", next.ready.Message)
		}
		select {
		case <-a.sent:
		case <-time.After(writeTimeout):
		}
	}
}

// Create is how the recorder sends an Event. If that fails, the recorder tries again by itself.
func (a *announcer) Create(ctx context.Context, event *eventsv1.Event) (*eventsv1.Event, error) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	created, err := a.EventSink.Create(ctx, event)
	select {
	case a.sent <- struct{}{}:
	default:
	}
	return created, err
}
