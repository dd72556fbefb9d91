package files

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence"
	"conseqa.dev/conseqa-operator/internal/source/files/validation"
)

// decoder reads some documents of one file, and collects what they hold. It keeps its problems, and returns none.
type decoder struct {
	namespace string
	documents []*document

	manifests []*Manifest
	found     []found
	real      []*RealObject
	problems  Problems
	// unparsed are the documents that kubectl could not read, and untyped those that lack apiVersion or kind.
	unparsed Problems
	untyped  []Position
}

type found struct {
	object v1alpha1.Object
	source Source
}

func (d *decoder) convert() error {
	for _, doc := range d.documents {
		doc.convertAhead()
	}
	return nil
}

func (d *decoder) decode() error {
	for _, doc := range d.documents {
		value, repeated, err := doc.parse()
		if err != nil {
			d.unparsed = append(d.unparsed, SyntaxProblem(doc.Position, doc.text, err))
		} else if value != nil {
			d.decodeValue(value, Source{Position: doc.start(), document: doc}, repeated)
		}
		doc.converted = nil
	}
	return nil
}

// decodeValue takes an object or a List. repeated is the parser's complaint about the whole document.
func (d *decoder) decodeValue(value any, source Source, repeated error) {
	if repeated != nil && d.refuseSwallowed(source) {
		return
	}
	content, _ := value.(map[string]any)
	apiVersion, kind := typeOf(content)
	items, hasItems := content["items"]
	list, isSequence := items.([]any)
	switch {
	case isOurs(apiVersion, kind):
		d.note(content, &source)
		d.decodeResource(v1alpha1.Kind(kind), content, source, flaws(content, source, repeated))
	case source.item == nil && kind != "" && hasItems && (isSequence || items == nil):
		d.decodeItems(apiVersion, kind, list, source, repeated)
	case evidence.Lookup(schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind()) != nil:
		manifest := d.note(content, &source)
		d.real = append(d.real, keep(manifest.Ref(), content, source, repeated, evidence.NeedDigest))
	case kind == "List", source.item != nil && hasItems && strings.HasSuffix(kind, "List"), holdsObjects(items), holdsObjects(value):
		d.unparsed = append(d.unparsed, Problem{source.Position, `a list needs "kind: List", and its objects, and no other list, under "items"`})
	default:
		d.passOver(content, source)
	}
}

// refuseSwallowed finds an object that has run into the next, and so may hide one of ours.
func (d *decoder) refuseSwallowed(source Source) bool {
	for _, key := range repeats(resolved(source.node())) {
		if slices.Contains([]string{"apiVersion", "kind", "items"}, key.Value) {
			message := fmt.Sprintf(`the key %q is repeated; is a "---" or "-" missing before it?`, key.Value)
			d.unparsed = append(d.unparsed, Problem{source.document.at(key.Line), message})
			return true
		}
	}
	return false
}

func (d *decoder) decodeItems(apiVersion, listKind string, items []any, list Source, repeated error) {
	for i, item := range items {
		// The API server leaves the type out of the items of a list such as TopicList.
		if content, isObject := item.(map[string]any); isObject {
			if itemVersion, itemKind := typeOf(content); itemVersion == "" && itemKind == "" {
				content["apiVersion"] = apiVersion
				content["kind"] = strings.TrimSuffix(listKind, "List")
			}
		}
		path := fmt.Sprintf("[items][%d]", i)
		source := Source{Position: list.Field(path), document: list.document, item: &listItem{path: path, repeated: repeated}}
		d.decodeValue(item, source, repeated)
	}
}

// note adds the object to the manifests, and completes its source.
func (d *decoder) note(content map[string]any, source *Source) *Manifest {
	if source.item != nil {
		source.item.encoded, _ = json.Marshal(content) // it came from JSON
	}
	namespace := metadataField(content, "namespace")
	source.NamespaceOmitted = namespace == ""
	apiVersion, kind := typeOf(content)
	labels, _, _ := unstructured.NestedStringMap(content, "metadata", "labels")
	manifest := &Manifest{apiVersion, kind, cmp.Or(namespace, d.namespace), metadataField(content, "name"), labels, *source}
	d.manifests = append(d.manifests, manifest)
	return manifest
}

// flaws lists what makes an object's meaning doubtful, though kubectl would send it.
func flaws(content map[string]any, source Source, repeated error) (problems Problems) {
	if doc := source.document; repeated != nil {
		problems = doc.ambiguousKeys(source.node())
		// The parser also complains of a key that overrides a merge, and of a List's other items.
		mayBeHarmless := source.item != nil && source.node().Line > 0 || bytes.Contains(doc.text, []byte("<<"))
		if problems == nil && !mayBeHarmless {
			problems = Problems{{source.Position, "a key is repeated: " + strings.Join(strings.Fields(repeated.Error()), " ")}}
		}
	}
	for _, one := range findUndecoded(content) {
		problems = append(problems, Problem{source.Field(one.path), fmt.Sprintf("%q has bytes that are not UTF-8: save the file as UTF-8", one.text)})
	}
	return problems
}

func (d *decoder) passOver(content map[string]any, source Source) {
	apiVersion, kind := typeOf(content)
	switch field, message := mistake(content); {
	case message != "":
		d.problems = append(d.problems, Problem{source.Field(field), message})
	case apiVersion == "" || kind == "":
		d.untyped = append(d.untyped, source.Position)
	default:
		d.note(content, &source)
	}
}

func metadataField(content map[string]any, field string) string {
	meta, _ := content["metadata"].(map[string]any)
	value, _ := meta[field].(string)
	return value
}

func (d *decoder) decodeResource(kind v1alpha1.Kind, content map[string]any, source Source, flaws Problems) {
	subject := strings.TrimSpace(string(kind) + " " + metadataField(content, "name"))
	object, faults := validation.Decode(kind, content, d.namespace)
	for _, flaw := range flaws {
		d.problems = append(d.problems, Problem{flaw.Position, subject + ": " + flaw.Message})
	}
	for _, fault := range faults {
		d.problems = append(d.problems, Problem{source.Field(fault.Field), subject + ": " + fault.Message})
	}
	if object != nil {
		d.found = append(d.found, found{object, source})
	}
}
