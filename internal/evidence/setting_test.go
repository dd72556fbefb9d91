package evidence_test

import (
	"fmt"
	"strings"
	"testing"
)

const fromConfigMap = "template: {spec: {containers: [{name: app, envFrom: [{configMapRef: {name: settings}}]}]}}"

func day(number int) string { return fmt.Sprintf("'2026-01-%02dT00:00:00Z'", number) }

// managed is an entry of managedFields.
func managed(onDay int, fields string) string {
	return "{time: " + day(onDay) + ", fieldsV1: {" + fields + "}}, "
}

func configMap(data string, changedOn int) string {
	const manifest = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, managedFields: [%s]}\ndata: {%s}\n"
	return fmt.Sprintf(manifest, managed(changedOn, "f:data: {}"), data)
}

func poolWith(settings ...string) string {
	return declare("ExecutionPool", "workers", "memberConcurrency: "+upToTwo+", handover: Lease, "+
		"realizedBy: {apiGroup: apps, kind: Deployment, name: worker}, settings: [{"+strings.Join(settings, "}, {")+"}]")
}

func running(container string) string {
	return deployment("template: {spec: {containers: [{name: app, "+container+"}]}}", rolledOut)
}

const (
	limitHolds, limitBroken = "MemberConcurrency=Confirmed", "MemberConcurrency=Contradicted"
	settingNotFound         = "SettingNotFound"
	threadsSetting          = "fact: MemberConcurrency, name: threads"
)

func TestSettingOfAConcurrency(t *testing.T) {
	const secret = "env: [{name: THREADS, valueFrom: {secretKeyRef: {name: a, key: b}}}]"
	plain, oneByDefault := poolWith(threadsSetting), poolWith(threadsSetting+", default: '1'")
	checkRows(t, []row{
		{"a flag", plain, running("args: [--threads=2]"), limitHolds, "the flag threads in container app to 2"},
		{"auto", plain, running("args: [--threads=auto]"), limitBroken, "no limit"},
		{"unset", plain, running(""), settingNotFound, "has no default"},
		{"the default", oneByDefault, running(""), limitHolds, "its default is 1"},
		{"a default above the limit", poolWith(threadsSetting + ", default: '3'"), running(""), limitBroken, "its default is 3"},
		{"set over such a default", poolWith(threadsSetting + ", default: '3'"), running("args: [--threads=1]"), limitHolds, ""},
		{"no such container", poolWith(threadsSetting + ", default: '1', container: gone"), running(""), settingNotFound, "no container gone"},
		{"which container", oneByDefault, deployment(threads("1"), rolledOut), settingNotFound, "2 containers"},
		{"a Secret", oneByDefault, running(secret), "", "never read"},
		{"perhaps a Secret", oneByDefault, running("envFrom: [{secretRef: {name: a}}]"), "", "may set it"},
		{"in a script", oneByDefault, running("command: [sh, -c, 'app --threads 1']"), "", "inside a string"},
		{"too many in a script", oneByDefault, running("command: [sh, -c, 'app --threads 8']"), limitBroken, "that counts"},
		{
			"each must hold", poolWith(threadsSetting, "fact: MemberConcurrency, name: forks"), running("args: [--threads=1, --forks=3]"),
			limitBroken, "forks",
		},
	})
}

func TestSettingThatMustEqual(t *testing.T) {
	const contradicted, lease = "Handover=Contradicted", "fact: Handover, name: lease, equals: 'true'"
	checkRows(t, []row{
		{
			"equal, in any case", poolWith("fact: MemberConcurrency, name: sync, equals: 'true'"), running("args: [--sync=True]"),
			"", "does not make the fact true",
		},
		{"beside a limit", poolWith(threadsSetting, "fact: MemberConcurrency, name: a, equals: b"), running("args: [--threads=1, -a=b]"), limitHolds, ""},
		{"a word in capitals", poolWith("fact: MemberConcurrency, name: a, equals: auto"), running("args: [-a=AUTO]"), "", "what spec.settings[0] asks"},
		{"a field in another case", poolWith("fact: Handover, name: a, equals: orderId"), running("args: [-a=orderID]"), contradicted, ""},
		{"off for false", poolWith("fact: MemberConcurrency, name: a, equals: 'false'"), running("args: [-a=off]"), "", "what spec.settings[0] asks"},
		{"on for true", poolWith(lease), running("args: [--lease=on]"), contradicted, ""},
		{"another value", poolWith(lease), running("args: [--lease=false]"), contradicted, "to false, where spec.settings[0] asks for true"},
		{"another word", poolWith("fact: Handover, name: a, equals: b"), running("args: [-a=c]"), contradicted, "to another value than spec.settings[0]"},
		{"another default", poolWith(lease + ", default: 'false'"), running(""), contradicted, "its default is false"},
		{"unset", poolWith(lease), running(""), settingNotFound, ""},
		{"it must be unset, and is", poolWith("fact: Handover, name: a, default: '', equals: ''"), running(""), "", ""},
		{"it must be unset", poolWith("fact: Handover, name: a, default: '', equals: ''"), running("args: [-a=1]"), contradicted, "asks for nothing"},
		{"a fact that is not stated", strings.Replace(poolWith(lease), "Lease", "None", 1), running("args: [--lease=false]"), "", ""},
	})
}

func TestOnlyNumbersAndBooleansAreQuoted(t *testing.T) {
	for value, shown := range map[string]bool{"37": true, "-1.5": true, "FALSE": true, "hunter2": false, "4 hunter2": false, "4111111111111111": false} {
		for _, setting := range []string{threadsSetting, threadsSetting + ", equals: other"} {
			input := load(t, poolWith(setting)+running("env: [{name: THREADS, value: '"+value+"'}]"))
			if said := fmt.Sprint(input.Verifier().Conformance(input.Objects[0]).Facts); strings.Contains(said, value) != shown {
				t.Errorf("want %q shown: %t: %s", value, shown, said)
			}
		}
	}
}

func TestConfigMapConfirmsOnlyAfterARollout(t *testing.T) {
	rolledOutOn := func(number int) string {
		return strings.Replace(deployment(fromConfigMap, rolledOut), live, live+", managedFields: ["+managed(number, "f:spec: {f:template: {}}")+"]", 1)
	}
	plain, named := poolWith(threadsSetting), poolWith(threadsSetting+", objectRef: {kind: ConfigMap, name: settings}")
	checkRows(t, []row{
		{"rolled out since", plain, rolledOutOn(3) + configMap("THREADS: '2'", 2), limitHolds, "ConfigMap"},
		{"changed since", plain, rolledOutOn(1) + configMap("THREADS: '2'", 2), "", "since ConfigMap settings changed"},
		{"changed since, and wrong", plain, rolledOutOn(1) + configMap("THREADS: '3'", 2), limitBroken, ""},
		{"the key was removed since", poolWith(threadsSetting + ", default: '1'"), rolledOutOn(1) + configMap("A: b", 2), "", "since ConfigMap"},
		{
			"only a label changed since", plain,
			strings.Replace(rolledOutOn(3), "f:spec:", "f:metadata: {}, f:spec:", 1) + configMap("THREADS: '2'", 2), "", "since ConfigMap",
		},
		{"scaled to 0", plain, strings.Replace(rolledOutOn(3), "template: {spec", "replicas: 0, template: {spec", 1) + configMap("THREADS: '2'", 2), "", "no pods"},
		{"no times", plain, deployment(fromConfigMap, rolledOut) + configMap("THREADS: '2'", 2), "", "since ConfigMap"},
		{"named, rolled out since", named, rolledOutOn(3) + configMap("THREADS: '2'", 2), limitHolds, ""},
		{"named, changed since", named, rolledOutOn(1) + configMap("THREADS: '2'", 2), "", "since ConfigMap"},
		{"gone", plain, rolledOutOn(3) + strings.Replace(configMap("", 2), "settings", "other", 1), settingNotFound, "does not exist"},
	})
}

func TestSettingInAnotherKind(t *testing.T) {
	const inComponent = "fact: MemberConcurrency, default: '1', objectRef: {apiGroup: dapr.io, kind: Component, name: bus}, "
	component := func(name, item, status string) string {
		return running("") + document("dapr.io/v1alpha1", "Component", name, live, "metadata: [{name: handlers, "+item+"}]", status)
	}
	atPath := poolWith(inComponent + `jsonPath: '.spec.metadata[?(@.name=="handlers")].value'`)
	checkRows(t, []row{
		{"within the limit", atPath, component("bus", "value: 2", ""), limitHolds, ""},
		{"above it", atPath, component("bus", "value: '3'", ""), limitBroken, "Component"},
		{"not in effect", atPath, component("bus", "value: 2", sick), "", "not Ready"},
		{"a Secret is not the default", atPath, component("bus", "secretKeyRef: {name: a}", ""), "", "never read"},
		{"gone", atPath, component("other", "value: 2", ""), settingNotFound, "does not exist"},
		{"by name", poolWith(inComponent + "name: handlers"), component("bus", "value: 2", ""), settingNotFound, "needs a jsonPath"},
	})
}

func TestConsentAcrossNamespaces(t *testing.T) {
	const confirmed, hidden, says = "Ordering=Confirmed", "RealizationNotFound", "does not exist, or its annotation"
	elsewhere := topic(global, "apiGroup: kafka.strimzi.io, kind: KafkaTopic, namespace: kafka")
	allowing := func(list, partitions string) string {
		text := kafkaTopic("topology.conseqa.dev/allowed-namespaces: '"+list+"'", "partitions: "+partitions, ready)
		return strings.Replace(text, live, live+", namespace: kafka", 1)
	}
	checkRows(t, []row{
		{"listed", elsewhere, allowing("a, shop", "1"), confirmed, ""},
		{"all", elsewhere, allowing("*", "1"), confirmed, ""},
		{"listed, and wrong", elsewhere, allowing("shop", "2"), "Ordering=Contradicted", ""},
		{"not listed", elsewhere, allowing("shops,sho", "1"), hidden, says},
		{"not listed, and wrong", elsewhere, allowing("", "2"), hidden, says},
		{"absent reads alike", elsewhere, strings.Replace(allowing("*", "1"), "events", "other", 1), hidden, says},
	})
}
