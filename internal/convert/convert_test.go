package convert

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conseqa.dev/conseqa-operator/internal/source/files"
)

func sample(t testing.TB, path string) string {
	t.Helper()
	model, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(model)
}

// Each case changes one thing in a model that converts.
func TestRefusals(t *testing.T) {
	for _, c := range []struct{ model, from, to, want string }{
		{"pools", "operations:", "operatons:", "did you mean operations?"},
		{"lanes", "operations:", "handlers:", `unknown key "handlers"`},
		{"pools", "    requirements:", "    requirments:", "did you mean requirements?"},
		{"pools", "    requirements:", "    needs:", `unknown key "needs"`},
		{"pools", "      serialization:", "      serialisation:", "did you mean serialization?"},
		{"pools", "input:input.labels", "inptu:input.labels", "did you mean input?"},
		{"pools", "input:input.labels", "input:input.label", "did you mean input.labels?"},
		{"pools", "input:input.labels", "input.labels", "has no kind"},
		{"pools", "path: parcel_id", "path: parcelid", `schema.Shipped has no field "parcelid"; did you mean parcel_id?`},
		{"pools", "path: parcel_id", "path: to.zap", `schema.Address has no field "zap"`},
		{"pools", "path: parcel_id", "path: note.text", `goes into "string"`},
		{"pools", "path: parcel_id", "path: []", "path is empty"},
		{"pools", "path: parcel_id", "path: to..zip", "empty component"},
		{"pools", "path: parcel_id", "path: [to.zip]", "cannot hold a dot"},
		{"pools", "key: [barcode]", "key: [parcel_id]", `schema.Label has no field "parcel_id"`},
		{"pools", "key: [barcode]", "key: []", "key is empty"},
		{"pools", "key: [barcode]", "key: [" + strings.Repeat("code, ", 8) + "code]", "does not fit a Router: spec.routing.key: Too many"},
		{"pools", "source: schema.View, mapping: {code: ref,", "source: schema.Label, mapping: {ref: code, code: ref,", "leads back to itself"},
		{"pools", "completeness: complete", "completeness: complette", "did you mean complete?"},
		{"pools", "schemas: [schema.Shipped]", "schemas: []", "schemas is empty"},
		{"pools", "schemas: [schema.Shipped]", "schemas: [schema.View]", "missing from the messages of topic.parcels"},
		{"pools", "kind: only", "kind: all", `unknown key "schemas"`},
		{"pools", "        schema.Lost: [[parcel, id]]\n", "", "lacks schema.Lost"},
		{"pools", "[[parcel, id]]", "[parcel, id]", "positions correspond"},
		{"pools", "topic.labels: {}", "topic.labels: {ordering: none}", "keep them at one scope"},
		{"pools", "topic.labels: {}", "topic.labels: {ordering: within_group}", "grouping is missing"},
		{"pools", "        grouping: {schema.Label: [barcode], schema.Lost: [code]}\n", "", "needs a grouping"},
		{"pools", "operation: op.ping", "operation: op.print", "only one router"},
		{"pools", "op.print, input: input.request", "op.print, input: input.labels", "only a request"},
		{"pools", "messages: {kind: all}", "delivery: at_least_once", "already declares delivery"},
		{"pools", "kind: bounded, value: 1", "kind: unbounded, value: 1", `unknown key "value"`},
		{"pools", "value: 1", "value: 4294967297", "whole number"},
		{"pools", "value: 1", "value: 0", "whole number"},
		{"pools", "value: 1", "value: 4, value: 1", "repeated"},
		{"pools", "concurrency: unbounded", "concurrency: bounded", "value is missing"},
		{"pools", "exclusive_ownership", "unspecified", `unknown value "unspecified"`},
		{"transactions", "dsl: 6", "dsl: six", "convert reads dsl 1 to 6"},
		{"transactions", "on_success:", "in_success:", "did you mean acknowledge_on_success?"},
		{"transactions", "{idempotency: [],", "{serializability: [],", "belongs under a transaction's requirements"},
		{"lanes", "by_topic_key", "by_topickey", "did you mean by_topic_key?"},
		{"lanes", "operations:", "runtime: {topics: {Audit: {ordering: none}}}\noperations:", "already declares its ordering"},
		{"lanes", "operations:", "---\noperations:", "second document"},
		{"lanes", "operations:", "loop: &a [*a]\noperations:", "none may hold itself"},
		{"lanes", "ordering: unordered", "ordering: !not global", "the tag !not"},
	} {
		t.Run(c.want, func(t *testing.T) {
			model := strings.Replace(sample(t, "testdata/"+c.model+".yaml"), c.from, c.to, 1)
			if _, err := Model(files.File{Name: "model", Text: []byte(model)}, ""); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("with %q for %q, got:\n%v", c.to, c.from, err)
			}
		})
	}
}

func TestHashedNameAvoidsAWrittenOne(t *testing.T) {
	byID := func(id string) naming { return naming{id, slug(id)} }
	first := distinctNames([]string{"a_b", "a.b"}, byID)
	second := distinctNames([]string{"a.b", "a_b", first[0]}, byID)
	if second[0] != first[1] || second[2] != first[0] || second[1] == second[2] || second[1] == second[0] {
		t.Errorf("got %q, then %q", first, second)
	}
}

// FuzzModel: a model is refused with its problems, or becomes manifests that load.
func FuzzModel(f *testing.F) {
	seeds, err := filepath.Glob("testdata/*.yaml")
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range seeds {
		f.Add([]byte(sample(f, seed)))
	}
	f.Add([]byte(`{"runtime": {"execution_pools": {"p": {"member_concurrency": "bounded(2)"}}}}`))
	f.Fuzz(func(t *testing.T, model []byte) {
		file := files.File{Name: "model", Text: model}
		result, err := Model(file, "")
		if err != nil {
			if problems, _ := errors.AsType[files.Problems](err); len(problems) == 0 {
				t.Fatalf("refused with no problem: %v", err)
			}
			return
		}
		if _, err := files.Load([]string{files.Stdin}, bytes.NewReader(result.Manifests), "default"); err != nil {
			t.Fatalf("the output is refused: %v\n%s", err, result.Manifests)
		}
		if again, err := Model(file, ""); err != nil || !bytes.Equal(again.Manifests, result.Manifests) {
			t.Fatalf("a second conversion differs: %v", err)
		}
	})
}
