package draft

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/internal/source/cluster"
	"conseqa.dev/conseqa-operator/internal/text"
)

const parallelLists = 8

// InCluster finds the consumers in the namespaces, which may be cluster.Everywhere. A caller that has
// read the declarations passes them, and with nil they are listed too.
func InCluster(ctx context.Context, config *rest.Config, namespaces []string, declarations []v1alpha1.Object) (*Findings, error) {
	input, _, err := FromCluster(ctx, config, namespaces, declarations)
	if err != nil {
		return nil, err
	}
	return Find(input), nil
}

// FromCluster warns of each kind that may not be listed, and returns those that are not served.
func FromCluster(
	ctx context.Context, config *rest.Config, namespaces []string, declarations []v1alpha1.Object,
) (input *Input, notServed []string, err error) {
	config = rest.CopyConfig(config)
	config.QPS = -1 // parallelLists bounds the load
	client, err := cluster.NewRealClient(config)
	if err != nil {
		return nil, nil, err
	}
	kinds := slices.Clone(kindsRead)
	if declarations == nil {
		for _, kind := range v1alpha1.Kinds {
			kinds = append(kinds, schema.GroupKind{Group: v1alpha1.GroupVersion.Group, Kind: string(kind)})
		}
	}
	r := &clusterReader{client: client, input: &Input{Declarations: declarations, Real: map[v1alpha1.RealRef][]byte{}}, unread: map[string][]string{}}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelLists)
	for _, namespace := range namespaces {
		for _, kind := range kinds {
			group.Go(func() error { return r.read(ctx, kind, namespace) })
		}
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	for _, namespace := range slices.Sorted(maps.Keys(r.unread)) {
		slices.Sort(r.unread[namespace])
		r.input.Warnings = append(r.input.Warnings, fmt.Sprintf("you may not list %s in %s, so what they show is left out",
			text.And(r.unread[namespace]), cluster.Describe([]string{namespace})))
	}
	slices.Sort(r.notServed)
	return r.input, slices.Compact(r.notServed), nil
}

type clusterReader struct {
	client    *cluster.RealClient
	mutex     sync.Mutex
	input     *Input
	notServed []string
	// unread lists the forbidden kinds of each namespace.
	unread map[string][]string
}

func (r *clusterReader) read(ctx context.Context, kind schema.GroupKind, namespace string) error {
	err := r.list(ctx, kind, namespace)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if access := cluster.AccessAfter(err); access == evidence.NotInstalled {
		r.notServed = append(r.notServed, kind.String())
	} else if access == evidence.Forbidden {
		r.unread[namespace] = append(r.unread[namespace], kind.String())
	} else {
		return err
	}
	return nil
}

func (r *clusterReader) list(ctx context.Context, kind schema.GroupKind, namespace string) error {
	if namespace == cluster.Everywhere {
		namespace = metav1.NamespaceAll
	}
	var keepErr error
	err := r.client.List(ctx, evidence.Scope{GroupKind: kind, Namespace: namespace}, "", func(ref v1alpha1.RealRef, object *unstructured.Unstructured) {
		keepErr = cmp.Or(keepErr, r.keep(ref, object))
	})
	return cmp.Or(err, keepErr)
}

func (r *clusterReader) keep(ref v1alpha1.RealRef, object *unstructured.Unstructured) error {
	object.SetManagedFields(nil)
	delete(object.Object, "status")
	encoded, err := json.Marshal(object.Object)
	if err != nil {
		return err
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if ref.Group != v1alpha1.GroupVersion.Group {
		r.input.Real[ref] = encoded
		return nil
	}
	declaration := v1alpha1.Kind(ref.Kind).New()
	r.input.Declarations = append(r.input.Declarations, declaration)
	return json.Unmarshal(encoded, declaration)
}
