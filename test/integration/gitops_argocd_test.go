package integration

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

func TestGitOpsInstallKeepsOtherSettings(t *testing.T) {
	t.Parallel()
	own := map[string]string{"url": "https://argocd.example.com", "resource.customizations.health.example.com_Widget": "return {}"}
	want := map[string]string(loadHealthScripts(t))
	if len(want) != len(v1alpha1.Kinds) {
		t.Errorf("%d keys for %d kinds", len(want), len(v1alpha1.Kinds))
	}
	maps.Copy(want, own)
	settings := func(namespace string) *corev1.ConfigMap {
		return &corev1.ConfigMap{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
			ObjectMeta: metav1.ObjectMeta{Name: "argocd-cm", Namespace: namespace},
			Data:       own,
		}
	}
	requireMerged := func(way, output string) {
		var got corev1.ConfigMap
		must(t, yaml.Unmarshal([]byte(output), &got))
		if diff := cmp.Diff(want, got.Data); diff != "" {
			t.Errorf("%s (-want +got):\n%s", way, diff)
		}
	}

	namespace := createNamespace(t, namespacePrefix(t))
	must(t, cluster.Client.Create(t.Context(), settings(namespace)))
	requireMerged("patch", kubectl(t, "-n", namespace, "patch", "configmap", "argocd-cm", "--type", "merge", "--patch-file", argoPatch, "-o", "yaml"))

	// Argo CD's own manifests name no namespace, and a user's copy usually does.
	for _, namespace := range []string{"", "argocd"} {
		dir := t.TempDir()
		base, err := yaml.Marshal(settings(namespace))
		must(t, err)
		must(t, os.CopyFS(filepath.Join(dir, "conseqa"), os.DirFS(argoFolder)))
		must(t, os.WriteFile(filepath.Join(dir, "base.yaml"), base, 0o600))
		must(t, os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte("resources: [base.yaml]\ncomponents: [conseqa]\n"), 0o600))
		requireMerged("component over namespace "+namespace, kubectl(t, "kustomize", dir))
	}
}

// waitPasses runs a kubectl wait that looks once.
func waitPasses(t *testing.T, args ...string) bool {
	t.Helper()
	output, err := cluster.Kubectl(slices.Concat(args, []string{"--timeout=0"})...).CombinedOutput()
	if err != nil && !strings.Contains(string(output), "condition not met") {
		t.Fatalf("kubectl %v: %v\n%s", args, err, output)
	}
	return err == nil
}

func waitForReady(object v1alpha1.Object) []string {
	resource := fmt.Sprintf("%s.%s/%s", object.Ref().Kind, v1alpha1.GroupVersion.Group, object.GetName())
	return []string{"wait", "-n", object.GetNamespace(), "--for=condition=Ready", resource}
}

func TestGitOpsHealthFollowsStatus(t *testing.T) {
	withSharedOperator(t)
	scripts, past, s := loadHealthScripts(t), startHistory(t), newShop(t)
	boundaries := []v1alpha1.Object{s.subscription, s.router}

	s.pool.Spec.Handover = v1alpha1.HandoverNone
	create(t, s.topic, s.pool, s.subscription, s.router)
	for _, object := range boundaries {
		await(t, object, stalled+" Ready=False:HandoverNotExclusive")
		obstacle := object.(v1alpha1.Boundary).BoundaryStatus().Proofs[0].Obstacles[0].Message
		if got := scripts.judge(t, asServed(t, object)); got.status != degraded || !strings.Contains(got.message, obstacle) {
			t.Errorf("%s reads %v, want Degraded with %q", object.Ref(), got, obstacle)
		}
		if waitPasses(t, waitForReady(object)...) {
			t.Errorf("kubectl wait passes %s while it is Stalled", object.Ref())
		}
		edit(t, object, "{requirements: null}")
		await(t, object, "Ready=True")
		edit(t, object, "{boundary: {input: other}}")
		kubectl(t, append(waitForReady(object), "--timeout="+patience.String())...)
	}
	awaitDependents(t, s.topic, &s.topic.Status, 1, 0)
	awaitDependents(t, s.pool, &s.pool.Status, 2, 0)

	for _, object := range append(boundaries, s.topic, s.pool) {
		// Failing dependents never show in a Topic's or pool's health.
		want := []string{progressing, healthy}
		if slices.Contains(boundaries, object) {
			// Each edit hides the verdict of the generation before it.
			want = []string{progressing, degraded, progressing, healthy, progressing, healthy}
		}
		var got []string
		for _, version := range past.versions(t, object) {
			got = append(got, scripts.judge(t, version).status)
		}
		got = slices.Compact(got)
		if !slices.Equal(got, want) {
			t.Errorf("%s read %v, want %v", object.Ref(), got, want)
		}

		bare := asServed(t, object)
		delete(bare.Object, "status")
		if got := scripts.run(t, bare); got.status != progressing {
			t.Errorf("%s with no status reads %v", object.Ref(), got)
		}
	}
}

// A stopped operator holds open the moment between an edit and its verdict.
func TestGitOpsWaitOnDependentsReady(t *testing.T) {
	withOwnOperator(t)
	scripts, s := loadHealthScripts(t), newShop(t)
	wait := []string{"wait", "-n", s.namespace, "--for=condition=DependentsReady", "cqtopic/" + s.topic.Name, "cqpool/" + s.pool.Name}
	requireWaiting := func(when string) {
		t.Helper()
		if waitPasses(t, wait...) {
			t.Errorf("kubectl wait passes %s", when)
		}
	}

	create(t, s.topic, s.pool, s.subscription)
	operator := startOperator(t, cluster)
	await(t, s.subscription, "Ready=True")
	awaitDependents(t, s.topic, &s.topic.Status, 1, 0)
	awaitDependents(t, s.pool, &s.pool.Status, 1, 0)
	operator.Kill()

	edit(t, s.pool, "{memberConcurrency: {limit: 4}}")
	for object, want := range map[v1alpha1.Object]string{s.pool: progressing, s.subscription: healthy} {
		if got := scripts.judge(t, asServed(t, object)); got.status != want {
			t.Errorf("%s reads %v before the edit is verified, want %s", object.Ref(), got, want)
		}
		if passes := waitPasses(t, waitForReady(object)...); passes != (want == healthy) {
			t.Errorf("kubectl wait passes %s: %t, while it is %s", object.Ref(), passes, want)
		}
	}
	requireWaiting("before the edit is verified")

	startOperator(t, cluster)
	await(t, s.pool, "Ready=True DependentsReady=False")
	requireWaiting("after the edit is verified")

	edit(t, s.pool, "{memberConcurrency: {limit: 1}}")
	kubectl(t, append(wait, "--timeout="+patience.String())...)
}
