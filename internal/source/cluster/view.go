// Package cluster reads from a cluster the objects that a verdict depends on, and
// says what it was not allowed to read.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/internal/text"
	"conseqa.dev/conseqa-operator/internal/verify/snapshot"
)

const (
	// Everywhere stands for all namespaces.
	Everywhere = v1alpha1.AllNamespaces
	pageSize   = 2000
	requests   = 8
	// manyNamespaces is where one list of the cluster beats a list of each.
	manyNamespaces = 20
)

// View is the part of a cluster that has been read.
type View struct {
	Objects *snapshot.Snapshot

	client client.Client
	real   *RealClient
	mu     sync.Mutex
	// readable holds each namespace that was tried, and whether all of it could be read.
	readable map[string]bool
	// hiddenTopics are those that could be neither listed nor got.
	hiddenTopics map[v1alpha1.ObjectRef]bool
	// given are about to be applied.
	given   []v1alpha1.Object
	stored  map[v1alpha1.RealRef]*storedObject
	needs   map[v1alpha1.RealRef]evidence.Need
	origins map[v1alpha1.RealRef]Origin
}

// Read reads the namespaces whole, and then all that their objects and the
// given ones link to: the Topics that they name, and the subscribers of their Topics.
func Read(ctx context.Context, config *rest.Config, namespaces []string, given []v1alpha1.Object) (*View, error) {
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config = rest.CopyConfig(config)
	config.QPS = -1 // requests bounds the load
	reader, err := client.New(config, client.Options{Scheme: scheme})
	if err != nil {
		return nil, err
	}
	v := &View{Objects: snapshot.New(), client: reader, readable: map[string]bool{}, hiddenTopics: map[v1alpha1.ObjectRef]bool{}}
	v.given, v.stored, v.origins = given, map[v1alpha1.RealRef]*storedObject{}, map[v1alpha1.RealRef]Origin{}
	for _, object := range given {
		v.Remember(ownRef(object.Ref()))
	}
	if v.real, err = NewRealClient(config); err != nil {
		return nil, err
	}
	if err := v.readNamespaces(ctx, namespaces); err != nil {
		return nil, err
	}
	if hidden := v.Hidden(namespaces); hidden != nil {
		return nil, fmt.Errorf("you may not list the %s resources in %s", v1alpha1.GroupVersion.Group, Describe(hidden))
	}
	return v, v.readLinks(ctx, slices.AppendSeq(slices.Clone(given), v.Objects.All()))
}

func (v *View) readLinks(ctx context.Context, objects []v1alpha1.Object) error {
	named := map[v1alpha1.ObjectRef]bool{}
	var homes, audiences []string
	for _, object := range objects {
		switch object := object.(type) {
		case *v1alpha1.Subscription:
			named[object.Topic()] = true
			homes = append(homes, object.Topic().Namespace)
		case *v1alpha1.Topic:
			audiences = append(audiences, object.Spec.AllowedNamespaces...)
		}
	}
	if err := v.readNamespaces(ctx, append(homes, audiences...)); err != nil {
		return err
	}
	// A team that may not list another's namespace may still get the Topic shared with it.
	for ref := range named {
		if v.Objects.Get(ref) != nil || v.canRead(ref.Namespace) {
			continue
		}
		topic := &v1alpha1.Topic{}
		switch err := v.client.Get(ctx, client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}, topic); {
		case err == nil:
			v1alpha1.MeasureSpec(topic)
			v.Objects.Put(topic)
		case apierrors.IsForbidden(err):
			v.hiddenTopics[ref] = true
		case !apierrors.IsNotFound(err):
			return err
		}
	}
	return nil
}

// ReadAudience also reads the namespaces that may subscribe to the Topic.
func (v *View) ReadAudience(ctx context.Context, topic *v1alpha1.Topic) error {
	return v.readNamespaces(ctx, topic.Spec.AllowedNamespaces)
}

// ReadAlso reads those of the namespaces that it may, and all that their objects link to.
func (v *View) ReadAlso(ctx context.Context, namespaces []string) error {
	if err := v.readNamespaces(ctx, namespaces); err != nil {
		return err
	}
	return v.readLinks(ctx, slices.DeleteFunc(slices.Collect(v.Objects.All()), func(object v1alpha1.Object) bool {
		return !slices.Contains(namespaces, object.GetNamespace()) && !slices.Contains(namespaces, Everywhere)
	}))
}

func (v *View) canRead(namespace string) bool { return v.readable[Everywhere] || v.readable[namespace] }

// Hidden lists those of the namespaces that could not be read.
func (v *View) Hidden(namespaces []string) (hidden []string) {
	for _, namespace := range slices.Compact(slices.Sorted(slices.Values(namespaces))) {
		if !v.canRead(namespace) {
			hidden = append(hidden, namespace)
		}
	}
	return hidden
}

// HidesTopic reports whether a named Topic may exist without being in the view.
func (v *View) HidesTopic(ref v1alpha1.ObjectRef) bool { return v.hiddenTopics[ref] }

func (v *View) readNamespaces(ctx context.Context, namespaces []string) error {
	wanted := map[string]bool{}
	for _, namespace := range namespaces {
		if _, tried := v.readable[namespace]; !tried {
			wanted[namespace] = true
		}
	}
	if _, tried := v.readable[Everywhere]; !tried && (wanted[Everywhere] || len(wanted) > manyNamespaces) {
		if err := v.listAll(ctx, Everywhere); err != nil {
			return err
		}
	}
	delete(wanted, Everywhere)
	if v.readable[Everywhere] {
		return nil
	}
	return v.listAll(ctx, slices.Collect(maps.Keys(wanted))...)
}

func (v *View) listAll(ctx context.Context, namespaces ...string) error {
	for _, namespace := range namespaces {
		v.readable[namespace] = true
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(requests)
	for _, namespace := range namespaces {
		for _, kind := range v1alpha1.Kinds {
			group.Go(func() error { return v.list(ctx, kind, namespace) })
		}
	}
	err := group.Wait()
	if meta.IsNoMatchError(err) {
		return errors.New("the cluster does not have the CRDs of " + v1alpha1.GroupVersion.String())
	}
	return err
}

func (v *View) list(ctx context.Context, kind v1alpha1.Kind, namespace string) error {
	options := &client.ListOptions{Namespace: namespace, Limit: pageSize}
	if namespace == Everywhere {
		options.Namespace = metav1.NamespaceAll
	}
	for {
		page := kind.NewList()
		if err := v.keep(page, namespace, v.client.List(ctx, page, options)); err != nil {
			return err
		}
		options.Continue = page.GetContinue()
		if options.Continue == "" {
			return nil
		}
	}
}

func (v *View) keep(page v1alpha1.ObjectList, namespace string, listErr error) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if apierrors.IsForbidden(listErr) {
		v.readable[namespace] = false
		return nil
	} else if listErr != nil {
		return listErr
	}
	return meta.EachListItem(page, func(item runtime.Object) error {
		object := item.(v1alpha1.Object)
		object.GetObjectKind().SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(string(object.Ref().Kind)))
		v.remember(ownRef(object.Ref()), object)
		object.SetManagedFields(nil)
		v1alpha1.MeasureSpec(object)
		v.Objects.Put(object)
		return nil
	})
}

// Describe names namespaces in a sentence.
func Describe(namespaces []string) string {
	switch {
	case slices.Contains(namespaces, Everywhere):
		return "all namespaces"
	case len(namespaces) == 1:
		return "namespace " + namespaces[0]
	}
	return "namespaces " + text.List(namespaces, text.Word)
}
