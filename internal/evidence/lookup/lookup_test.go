package lookup_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"

	"conseqa.dev/conseqa-operator/internal/evidence/lookup"
)

// data is ConfigMap a's. ConfigMap b sets THREADS to 7, and no other is at hand.
type data = map[string]string

const (
	volumes = `volumes: [{name: all, configMap: {name: a}}, {name: some, configMap: {name: a, items: [{key: one, path: app.yaml}]}},
  {name: projected, projected: {sources: [{configMap: {name: a}}]}}, {name: lost, configMap: {name: lost}}]`
	mounted    = "volumeMounts: [{name: all, mountPath: /config}]"
	fromA      = "{configMapRef: {name: a}}"
	fromB      = "{configMapRef: {name: b}}"
	fromSecret = "{secretRef: {name: s}}"
)

func parsePod(spec string) (lookup.Pod, error) {
	var parsed lookup.PodSpec
	err := yaml.Unmarshal([]byte(spec), &parsed)
	return parsed.Pod(), err
}

func parseContainer(t *testing.T, fields string) *lookup.Container {
	t.Helper()
	pod, err := parsePod("containers: [{name: app, " + fields + "}]\n" + volumes)
	if err != nil {
		t.Fatal(err)
	}
	container, obstacle := pod.Container("")
	if container == nil {
		t.Fatal(obstacle)
	}
	return container
}

func configMaps(a data) lookup.ConfigMaps {
	return func(name string, optional bool) (*lookup.ConfigMap, bool) {
		if content, exists := map[string]data{"a": a, "b": {"THREADS": "7"}}[name]; exists {
			return lookup.NewConfigMap(name, content, &sync.Map{}), true
		}
		return nil, !optional
	}
}

// summary lists the values. One in doubt ends in "?", and an obstacle is "!".
func summary(result lookup.Result) string {
	var words []string
	for _, value := range result.Values {
		word := value.Text
		if value.Hidden() {
			word = "hidden"
		}
		if value.Doubt != "" {
			word += "?"
		}
		words = append(words, word)
	}
	if result.Obstacle != "" {
		words = append(words, "!")
	}
	return strings.Join(words, " ")
}

type row struct {
	name, setting, container string
	data                     data
	want                     string
}

var rows = []row{
	{"--name=v", "threads", "args: [--threads=2]", nil, "2"},
	{"--name v", "threads", "command: [app, --threads], args: ['2']", nil, "2"},
	{"-Dname=v", "pool.max-size", "args: [-Dpool.maxSize=2]", nil, "2"},
	{"a short flag", "w", "args: [-w4, -wait, -w, '2', -x3]", nil, "4 ait 2"},
	{"a negative value", "threads", "args: [--threads, '-1']", nil, "-1"},
	{"a bare flag", "async", "args: [--async, --other]", nil, "true"},
	{"a negated flag", "async", "args: [--no-async]", nil, "false"},
	{"a longer flag", "threads", "args: [--io-threads=2, --threads-max=2]", nil, ""},
	{"a flag twice", "threads", "args: [--threads=1, --threads=8]", nil, "1 8"},
	{"a flag beats a variable", "threads", "args: [--threads=2], env: [{name: THREADS, value: '1'}]", nil, "2"},
	{"a variable beats a file", "threads", "env: [{name: THREADS, value: '1'}], " + mounted, data{"a.yaml": "threads: 9"}, "1"},

	{"in a script, beside a variable", "threads", "command: [sh, -c, 'app --threads 8'], env: [{name: THREADS, value: '1'}]", nil, "8? 1"},
	{"assigned in a script", "THREADS", "command: [sh, -c, 'THREADS=8 app']", nil, "8?"},
	{"a script's variable", "threads", `command: [sh, -c, 'app --threads "${COUNT:-4}"']`, nil, "4?"},
	{"in options", "threads", "env: [{name: JAVA_TOOL_OPTIONS, value: -Xmx1g -Dthreads=8}]", nil, "8?"},
	{"in Spring's JSON", "a.b", `env: [{name: SPRING_APPLICATION_JSON, value: '{"a": {"b": 8}}'}]`, nil, "8?"},

	{"$(VAR)", "threads", "args: ['--threads=$(COUNT)'], env: [{name: COUNT, value: '3'}]", nil, "3"},
	{"$(VAR) from envFrom", "count", "args: ['--count=$(THREADS)'], envFrom: [" + fromB + "]", nil, "7"},
	{"$(VAR) that a Secret may replace", "count", "args: ['--count=$(THREADS)'], envFrom: [" + fromB + ", " + fromSecret + "]", nil, "7 hidden?"},
	{"$(VAR) unset", "threads", "args: ['--threads=$(COUNT)']", nil, "$(COUNT)"},
	{"$$(VAR)", "threads", "args: ['--threads=$$(COUNT)'], env: [{name: COUNT, value: '3'}]", nil, "$(COUNT)"},
	{"$(VAR) sees only earlier ones", "A", "env: [{name: A, value: $(B)}, {name: B, value: '3'}]", nil, "$(B)"},

	{"upper snake case", "pool.max-size", "env: [{name: POOL_MAX_SIZE, value: '2'}]", nil, "2"},
	{"Spring's snake case", "pool.max-size", "env: [{name: POOL_MAXSIZE, value: '2'}]", nil, "2"},
	{"the last variable", "A", "env: [{name: A, value: '1'}, {name: A, value: '2'}]", nil, "2"},
	{"env beats envFrom", "THREADS", "env: [{name: THREADS, value: '1'}], envFrom: [" + fromB + ", " + fromSecret + "]", nil, "1"},
	{"the last envFrom", "THREADS", "envFrom: [" + fromB + ", " + fromA + "]", data{"THREADS": "2"}, "2"},
	{"a prefix", "APP_THREADS", "envFrom: [{prefix: APP_, configMapRef: {name: b}}]", nil, "7"},
	{"a key", "A", "env: [{name: A, valueFrom: {configMapKeyRef: {name: b, key: THREADS}}}]", nil, "7"},
	{"a missing key", "A", "env: [{name: A, valueFrom: {configMapKeyRef: {name: b, key: c}}}]", nil, "hidden !"},
	{"an optional key", "A", "env: [{name: A, value: '1'}, {name: A, valueFrom: {configMapKeyRef: {name: b, key: c, optional: true}}}]", nil, "1"},
	{"a ConfigMap not at hand", "A", "envFrom: [{configMapRef: {name: lost}}]", nil, "hidden?"},
	{"a Secret", "A", "env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]", nil, "hidden"},
	{"a later Secret", "THREADS", "envFrom: [" + fromB + ", " + fromSecret + "]", nil, "hidden? 7"},
	{"an earlier Secret", "THREADS", "envFrom: [" + fromSecret + ", " + fromB + "]", nil, "7"},

	{"nested and dotted", "a.b.c", mounted, data{"x.yml": "a:\n  b.c: 2"}, "2"},
	{"JSON", "a.b", mounted, data{"x.json": `{"a": {"b": 2}}`}, "2"},
	{"properties as Windows saves them", "a.b", mounted, data{"x.properties": "\ufeffa.b = 2\r\n#a.b=3\r\n"}, "2"},
	{"a merge", "a.b", mounted, data{"x.yaml": "base: &base {b: 2}\na: {<<: *base}"}, "2"},
	{"two files", "a", mounted, data{"x.yaml": "a: 1", "y.properties": "a=8"}, "1 8"},
	{"a profile's file", "a", mounted, data{"application-prod.yaml": "a: 8"}, "8?"},
	{"a profile's document", "a", mounted, data{"x.yaml": "a: 1\n---\nspring.config.activate.on-profile: prod\na: 8"}, "1 8?"},
	{"a profile's key", "a", mounted, data{"x.properties": "%prod.a=8"}, "8?"},
	{"a placeholder", "a", "envFrom: [" + fromB + "], " + mounted, data{"x.yaml": "a: ${THREADS:1}"}, "7"},
	{"its fallback", "a", mounted, data{"x.yaml": "a: ${THREADS:1}"}, "1"},
	{"a broken file", "threads", mounted, data{"x.yaml": "threads: ["}, "!"},
	{"a broken file about other things", "threads", mounted, data{"x.yaml": "other: ["}, ""},
	{"an alias that holds itself", "a.b", mounted, data{"x.yaml": "a: &a {<<: *a, c: b}"}, "!"},
	{"another format", "a", mounted, data{"run.sh": "java -Da=8"}, "hidden?"},
	{"another format, about other things", "threads", mounted, data{"run.sh": "java -Da=8"}, ""},
	{"a file for each setting", "a.b", mounted, data{"a.b": "8\n"}, "8?"},
	{"a placeholder for another setting", "a", mounted, data{"x.yaml": "a: ${app.threads:1}\napp.threads: 4"}, "4"},
	{"placeholders in a circle", "a", mounted, data{"x.yaml": "a: ${b}\nb: ${a:2}"}, "2"},
	{"a variable in lower case", "a.b", "env: [{name: a_b, value: '8'}]", nil, "8?"},
	{"a variable with a prefix", "a.b", "env: [{name: KAFKA_A_B, value: '8'}, {name: DATA_B, value: '9'}]", nil, "8?"},
	{"a dotted variable with a prefix", "a.b", "env: [{name: mp.incoming.a.b, value: '8'}, {name: data.b, value: '9'}]", nil, "8?"},
	{"a flag with a prefix", "a.b", "args: [-Dkafka.a.b=8, --no-kafka-a-b, --data.b=9]", nil, "8? false?"},
	{"a property with a prefix", "a.b", mounted, data{"x.properties": "mp.incoming.a.b=8\nproperties[a.b]=7\ndata.b=9"}, "8? 7?"},
	{"nested keys with a prefix", "a.b", mounted, data{"x.yaml": "kafka: {consumer: {a-b: 8}}\ndata: {b: 9}\na.b: 1"}, "8? 1"},
	{"a plain name takes no prefix", "threads", "args: [--io.threads=8], " + mounted, data{"x.yaml": "io: {threads: 8}"}, ""},
	{"a variable under a profile", "a.b", "env: [{name: _PROD_A_B, value: '8'}]", nil, "8?"},
	{"not mounted", "a", "", data{"x.yaml": "a: 8"}, ""},
	{"chosen items", "a", "volumeMounts: [{name: some, mountPath: /c}]", data{"one": "a: 1", "x.yaml": "a: 8"}, "1"},
	{"a subPath", "a", "volumeMounts: [{name: all, mountPath: /c/app.yaml, subPath: one}]", data{"one": "a: 1", "x.yaml": "a: 8"}, "1"},
	{"projected", "a", "volumeMounts: [{name: projected, mountPath: /c}]", data{"x.yaml": "a: 8"}, "8"},
	{"a volume not at hand", "a", "volumeMounts: [{name: lost, mountPath: /c}]", nil, "hidden?"},
}

func TestFind(t *testing.T) {
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			if got := summary(parseContainer(t, r.container).Find(r.setting, configMaps(r.data))); got != r.want {
				t.Errorf("got %q, want %q", got, r.want)
			}
		})
	}
}

func TestPlaces(t *testing.T) {
	for _, r := range []row{
		{"an argument", "a", "command: [app], args: [-b, -a=1]", nil, " spec.template.spec.containers[0].args[1]:0"},
		{"a variable", "a", "env: [{name: B}, {name: A}]", nil, " spec.template.spec.containers[0].env[1]:0"},
		{"a key", "threads", "envFrom: [" + fromB + "]", nil, "b data[THREADS]:0"},
		{"YAML", "a.b", mounted, data{"x.yaml": "# c\na:\n  b: 1"}, "a data[x.yaml]:3"},
		{"properties", "a", mounted, data{"x.properties": "a=1\na=2\nab=2"}, "a data[x.properties]:2"},
	} {
		value := parseContainer(t, r.container).Find(r.setting, configMaps(r.data)).Values[0]
		if got := fmt.Sprintf("%s %s:%d", value.ConfigMap, value.Field, value.Line); got != r.want {
			t.Errorf("%s: got %q, want %q", r.name, got, r.want)
		}
	}
}

func TestReferencesThatDouble(t *testing.T) {
	var variables strings.Builder
	for i := range 60 {
		fmt.Fprintf(&variables, "{name: V%d, value: '$(V%d)$(V%[2]d)'}, ", i+1, i)
	}
	result := parseContainer(t, "env: [{name: V0, value: x}, "+variables.String()+"]").Find("V60", configMaps(nil))
	if !strings.Contains(result.Obstacle, "more than are followed") {
		t.Errorf("got the obstacle %q", result.Obstacle)
	}
}

// Allocations stand for work, since a test may not be timed.
func TestWorkGrowsLinearly(t *testing.T) {
	for name, grown := range map[string]struct{ argument, variable, yamlFile, propertiesFile string }{
		"variables":  {variable: "{name: X, value: $(X)}, "},
		"references": {argument: "$(X)", variable: "{name: X}, "},
		"a script":   {argument: "app --threads $X ", variable: "{name: Z}, "},
		"YAML":       {yamlFile: "a: threads\n---\n"},
		"properties": {propertiesFile: "threads=1\n"},
	} {
		work := func(n int) float64 {
			container := parseContainer(t, "args: ['"+strings.Repeat(grown.argument, n)+"'], env: ["+strings.Repeat(grown.variable, n)+"], "+mounted)
			a := data{"x.yaml": strings.Repeat(grown.yamlFile, n), "x.properties": strings.Repeat(grown.propertiesFile, n)}
			return testing.AllocsPerRun(1, func() { container.Find("threads", configMaps(a)) })
		}
		if small, large := work(50), work(500); large > 15*small {
			t.Errorf("%s: ten times the input takes %.0f allocations, against %.0f", name, large, small)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, r := range rows {
		f.Add(r.setting, r.container, r.data["x.yaml"], r.data["x.properties"])
	}
	f.Fuzz(func(t *testing.T, setting, fields, yamlFile, propertiesFile string) {
		pod, err := parsePod("containers: [{name: app, " + fields + "}]\n" + volumes)
		container, _ := pod.Container("")
		if err != nil || container == nil {
			t.Skip()
		}
		files := configMaps(data{"x.yaml": yamlFile, "x.properties": propertiesFile})
		if first, second := summary(container.Find(setting, files)), summary(container.Find(setting, files)); first != second {
			t.Errorf("got %q, and then %q", first, second)
		}
	})
}
