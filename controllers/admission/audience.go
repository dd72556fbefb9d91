package admission

import (
	"context"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// reviewLimit bounds the access reviews for one edit. Past it, objects are counted and not named.
const reviewLimit = 32

// audience is whoever makes an edit.
type audience struct {
	access    authorizationclient.SubjectAccessReviewInterface
	user      authenticationv1.UserInfo
	namespace string
	// answers remembers each review. A reference with no name stands for a whole kind.
	answers map[v1alpha1.ObjectRef]bool
}

func newAudience(access authorizationclient.SubjectAccessReviewInterface, request admission.Request) *audience {
	return &audience{access, request.UserInfo, request.Namespace, map[v1alpha1.ObjectRef]bool{}}
}

// mayName reports whether an object may be named: it is in the edit's namespace, or the user may get it.
func (a *audience) mayName(ctx context.Context, ref v1alpha1.ObjectRef) bool {
	wholeKind := v1alpha1.ObjectRef{Kind: ref.Kind, Namespace: ref.Namespace}
	return ref.Namespace == a.namespace || a.mayGet(ctx, wholeKind) || a.mayGet(ctx, ref)
}

func (a *audience) mayGet(ctx context.Context, ref v1alpha1.ObjectRef) bool {
	if answer, asked := a.answers[ref]; asked || len(a.answers) >= reviewLimit {
		return answer
	}
	spec := authorizationv1.SubjectAccessReviewSpec{
		User: a.user.Username, UID: a.user.UID, Groups: a.user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: "get", Group: v1alpha1.GroupVersion.Group, Resource: ref.Kind.Plural(), Namespace: ref.Namespace, Name: ref.Name,
		},
	}
	for key, values := range a.user.Extra {
		spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	review, err := a.access.Create(ctx, &authorizationv1.SubjectAccessReview{Spec: spec}, metav1.CreateOptions{})
	if err != nil {
		log.FromContext(ctx).Error(err, "Could not ask what the user may read")
	}
	a.answers[ref] = err == nil && review.Status.Allowed
	return a.answers[ref]
}
