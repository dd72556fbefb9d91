package integration

import (
	"os"
	"testing"

	lua "github.com/yuin/gopher-lua"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

const (
	argoFolder = "../../config/argocd"
	argoPatch  = argoFolder + "/argocd-cm.yaml"

	healthy     = "Healthy"
	progressing = "Progressing"
	degraded    = "Degraded"
)

var asKstatus = map[string]kstatus.Status{
	healthy: kstatus.CurrentStatus, progressing: kstatus.InProgressStatus, degraded: kstatus.FailedStatus,
}

type health struct{ status, message string }

// healthScripts is the data of an argocd-cm.
type healthScripts map[string]string

func loadHealthScripts(t *testing.T) healthScripts {
	t.Helper()
	text, err := os.ReadFile(argoPatch)
	must(t, err)
	var settings corev1.ConfigMap
	must(t, yaml.UnmarshalStrict(text, &settings))
	return settings.Data
}

// judge runs the object's script as Argo CD does, and requires kstatus to agree.
func (scripts healthScripts) judge(t *testing.T, object *unstructured.Unstructured) health {
	t.Helper()
	got := scripts.run(t, object)
	flux, err := kstatus.Compute(object)
	must(t, err)
	if flux.Status != asKstatus[got.status] {
		t.Errorf("Argo CD reads %v and kstatus %s in %v", got, flux.Status, object)
	}
	return got
}

func (scripts healthScripts) run(t *testing.T, object *unstructured.Unstructured) health {
	t.Helper()
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	// Argo CD also offers os.time and os.date, which the script must not need.
	for _, open := range []lua.LGFunction{lua.OpenPackage, lua.OpenBase, lua.OpenTable} {
		must(t, state.CallByParam(lua.P{Fn: state.NewFunction(open), Protect: true}))
	}
	state.SetGlobal("obj", luaValue(state, object.Object))
	key := "resource.customizations.health." + object.GroupVersionKind().Group + "_" + object.GetKind()
	must(t, state.DoString(scripts[key]))
	result, ok := state.Get(-1).(*lua.LTable)
	if !ok {
		t.Fatalf("%s returned no table", key)
	}
	got := health{lua.LVAsString(result.RawGetString("status")), lua.LVAsString(result.RawGetString("message"))}
	if got.message == "" {
		t.Errorf("%s gave %s with no message", key, got.status)
	}
	return got
}

func luaValue(state *lua.LState, value any) lua.LValue {
	switch value := value.(type) {
	case string:
		return lua.LString(value)
	case int64:
		return lua.LNumber(value)
	case bool:
		return lua.LBool(value)
	case []any:
		table := state.NewTable()
		for _, item := range value {
			table.Append(luaValue(state, item))
		}
		return table
	case map[string]any:
		table := state.NewTable()
		for key, item := range value {
			table.RawSetString(key, luaValue(state, item))
		}
		return table
	}
	return lua.LNil
}

// asServed is the object as a client with no Go types for it gets it.
func asServed(t *testing.T, object v1alpha1.Object) *unstructured.Unstructured {
	t.Helper()
	served := &unstructured.Unstructured{}
	served.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(string(object.Ref().Kind)))
	must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(object), served))
	return served
}
