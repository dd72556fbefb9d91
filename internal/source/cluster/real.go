package cluster

import (
	"context"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/pager"
	"k8s.io/klog/v2"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
)

// RealClient reaches the real objects of any kind, at whichever version is served.
type RealClient struct {
	dynamic dynamic.Interface
	mapper  *restmapper.DeferredDiscoveryRESTMapper
	// rediscovery bounds the requests, however many kinds are missing.
	rediscovery rate.Sometimes
}

// NewRealClient makes no request.
func NewRealClient(config *rest.Config) (*RealClient, error) {
	groups, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	client, err := dynamic.NewForConfig(config)
	mapper := restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(groups))
	return &RealClient{dynamic: client, mapper: mapper, rediscovery: rate.Sometimes{Interval: time.Second}}, err
}

// Resource finds where the objects of a scope are served.
func (c *RealClient) Resource(scope evidence.Scope, versions ...string) (dynamic.ResourceInterface, error) {
	mapping, err := c.mapper.RESTMapping(scope.GroupKind, versions...)
	if err != nil {
		return nil, err
	}
	// A declaration can name only namespaced objects, and never a Secret. Any other kind reads as not served.
	if mapping.Scope.Name() != meta.RESTScopeNameNamespace || scope.GroupKind == v1alpha1.SecretKind {
		return nil, &meta.NoKindMatchError{GroupKind: scope.GroupKind}
	}
	return c.dynamic.Resource(mapping.Resource).Namespace(scope.Namespace), nil
}

// List visits the objects of a scope, a page at a time. With a name it visits only that object, and needs no right to get.
func (c *RealClient) List(ctx context.Context, scope evidence.Scope, name string, visit func(v1alpha1.RealRef, *unstructured.Unstructured)) error {
	resource, err := c.Resource(scope)
	if err != nil {
		return err
	}
	var options metav1.ListOptions
	if name != "" {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, name).String()
	}
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return resource.List(ctx, options)
	})
	pages.PageBufferSize = 1
	return pages.EachListItem(ctx, options, func(item runtime.Object) error {
		content := item.(*unstructured.Unstructured)
		visit(RefOf(scope.GroupKind, content), content)
		return nil
	})
}

// Rediscover forgets what is served, since CRDs and their versions come and go.
func (c *RealClient) Rediscover() { c.rediscovery.Do(c.mapper.Reset) }

// AccessAfter is what the error of a list or watch says of its kind.
func AccessAfter(err error) evidence.Access {
	switch {
	case err == nil:
		return evidence.Complete
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err):
		return evidence.NotInstalled
	case apierrors.IsForbidden(err):
		return evidence.Forbidden
	}
	return evidence.Unavailable
}

// RefOf names an object of a kind. The items of a list do not all say their own.
func RefOf(kind schema.GroupKind, object metav1.Object) v1alpha1.RealRef {
	return v1alpha1.RealRef{GroupKind: kind, Namespace: object.GetNamespace(), Name: object.GetName()}
}

// Keep reduces a real object to what is needed. One that cannot be understood fails closed.
func Keep(ctx context.Context, ref v1alpha1.RealRef, content *unstructured.Unstructured, need evidence.Need) *evidence.Object {
	object, err := evidence.Keep(ref, content.Object, need)
	if err != nil {
		klog.FromContext(ctx).Error(err, "Could not understand a real object", "object", ref.String())
	}
	return object
}
