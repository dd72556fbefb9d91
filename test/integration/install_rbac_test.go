package integration

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/test/harness"
)

var readVerbs = []string{"get", "list", "watch"}

// TestOperatorPermissions asks the server for all that the ServiceAccount may do.
func TestOperatorPermissions(t *testing.T) {
	t.Parallel()
	kubeconfig, err := cluster.OperatorKubeconfig()
	must(t, err)
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(t, err)
	operator, err := client.New(config, client.Options{})
	must(t, err)

	everywhere := sets.New("create events.k8s.io/events",
		"create authentication.k8s.io/tokenreviews", "create authorization.k8s.io/subjectaccessreviews",
		// Kubernetes grants these to everyone.
		"create authentication.k8s.io/selfsubjectreviews",
		"create authorization.k8s.io/selfsubjectaccessreviews", "create authorization.k8s.io/selfsubjectrulesreviews")
	for _, kind := range v1alpha1.Kinds {
		everywhere.Insert("update " + v1alpha1.GroupVersion.Group + "/" + kind.Plural() + "/status")
	}
	atHome := everywhere.Clone().Insert("create /events", "patch /events",
		"create coordination.k8s.io/leases", "update coordination.k8s.io/leases[conseqa-operator]")

	for namespace, want := range map[string]sets.Set[string]{"default": everywhere, harness.OperatorNamespace: atHome} {
		eventually(t, func() error {
			review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}
			must(t, operator.Create(t.Context(), review))
			if diff := cmp.Diff(sets.List(want), sets.List(beyondHarmlessReads(review.Status.ResourceRules))); diff != "" {
				return fmt.Errorf("in %s (-want +got):\n%s", namespace, diff)
			}
			return nil
		})
	}
}

// beyondHarmlessReads lists every write, and every read that could reach a Secret.
func beyondHarmlessReads(rules []authorizationv1.ResourceRule) sets.Set[string] {
	grants := sets.New[string]()
	for _, rule := range rules {
		names := ""
		if len(rule.ResourceNames) > 0 {
			names = fmt.Sprint(rule.ResourceNames)
		}
		for _, group := range rule.APIGroups {
			for _, resource := range rule.Resources {
				for _, verb := range rule.Verbs {
					if !slices.Contains(readVerbs, verb) || resource == "secrets" || resource == "*" {
						grants.Insert(verb + " " + group + "/" + resource + names)
					}
				}
			}
		}
	}
	return grants
}

func TestUserRoles(t *testing.T) {
	t.Parallel()
	_, err := cluster.OperatorKubeconfig()
	must(t, err)
	namespace := newNamespace(t)
	for role, edits := range map[string]bool{"view": false, "edit": true, "admin": true} {
		bindAggregated(t, namespace, role)
		for _, kind := range v1alpha1.Kinds {
			for _, verb := range append([]string{"create", "update", "patch", "delete"}, readVerbs...) {
				reads := slices.Contains(readVerbs, verb)
				for subresource, want := range map[string]bool{"": reads || edits, "status": reads} {
					awaitAccess(t, role, want, authorizationv1.ResourceAttributes{
						Namespace: namespace, Verb: verb, Group: v1alpha1.GroupVersion.Group, Resource: kind.Plural(), Subresource: subresource,
					})
				}
			}
		}
	}
}

// bindAggregated gives the user who is named for a built-in role all that the role
// selects, since no aggregation controller runs here.
func bindAggregated(t *testing.T, namespace, name string) {
	t.Helper()
	var builtIn rbacv1.ClusterRole
	must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Name: name}, &builtIn))
	for _, selector := range builtIn.AggregationRule.ClusterRoleSelectors {
		var selected rbacv1.ClusterRoleList
		must(t, cluster.Client.List(t.Context(), &selected, client.MatchingLabels(selector.MatchLabels)))
		for _, role := range selected.Items {
			must(t, cluster.Client.Create(t.Context(), &rbacv1.RoleBinding{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: name + "-"},
				RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
				Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: name}},
			}))
		}
	}
}

func awaitAccess(t *testing.T, user string, want bool, access authorizationv1.ResourceAttributes) {
	t.Helper()
	awaitAccessIn(t, cluster, user, want, access)
}

func awaitAccessIn(t *testing.T, target *harness.Cluster, user string, want bool, access authorizationv1.ResourceAttributes) {
	t.Helper()
	eventually(t, func() error {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: &access}}
		must(t, target.Client.Create(t.Context(), review))
		if review.Status.Allowed != want {
			return fmt.Errorf("%s may %s %s/%s: %t, want %t", user, access.Verb, access.Resource, access.Subresource, !want, want)
		}
		return nil
	})
}
