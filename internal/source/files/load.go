// Package files reads resources from files, folders and standard input as kubectl
// does, and refuses what the API server would refuse.
package files

import (
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/sets"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// batchSize is how many documents are worth a goroutine.
const batchSize = 32

// Load reads the paths, as Files does. Objects with no namespace get the given
// one, and those of other groups are passed over. The error is of type Problems.
// Once all the declarations are known, the caller must call Input.Check.
func Load(paths []string, stdin io.Reader, namespace string, exclude ...string) (*Input, error) {
	input := &Input{Sources: map[v1alpha1.ObjectRef]Source{}, Real: map[v1alpha1.RealRef]*RealObject{}, Namespaces: sets.New[string]()}
	var workers errgroup.Group
	workers.SetLimit(2 * runtime.GOMAXPROCS(0))
	var readings []*reading
	for file, err := range Files(paths, stdin, exclude...) {
		switch {
		case err != nil:
			readings = append(readings, &reading{decoders: []*decoder{{problems: Problems{{Position{File: file.Name}, err.Error()}}}}})
		case file.Template:
			input.noteTemplate(file)
		default:
			readings = append(readings, startReading(file, namespace, &workers))
			input.unseen = append(input.unseen, unappliedPatches(file)...)
		}
	}
	// Parsing YAML makes most of the garbage, which is far cheaper to collect while no objects are yet in memory.
	_ = workers.Wait()
	for _, r := range readings {
		for _, d := range r.decoders {
			workers.Go(d.decode)
		}
	}
	_ = workers.Wait()

	var problems Problems
	for _, r := range readings {
		problems = append(problems, r.addTo(input).Sorted()...)
	}
	// What may touch our own objects need not wait for Check, and so every problem comes at once.
	if problems = append(problems, input.unseenIn(ourSubjects(slices.Values(input.Objects)))...); problems != nil {
		return nil, problems
	}
	input.ReadFor(slices.Values(input.Objects))
	if input.Objects != nil {
		input.First = input.Sources[input.Objects[0].Ref()].Position
	} else if input.Manifests != nil {
		input.First = input.Manifests[0].Position
	}
	return input, nil
}

// reading is one file, and the decoders of its documents in order.
type reading struct {
	text     []byte
	decoders []*decoder
}

func startReading(file File, namespace string, workers *errgroup.Group) *reading {
	r := &reading{text: file.Text}
	var batch []*document
	start := func() {
		d := &decoder{namespace: namespace, documents: batch}
		r.decoders = append(r.decoders, d)
		batch = nil
		workers.Go(d.convert)
	}
	for doc, err := range split(file) {
		if err != nil {
			r.decoders = append(r.decoders, &decoder{unparsed: Problems{{doc.Position, err.Error()}}})
		} else if batch = append(batch, doc); len(batch) == batchSize {
			start()
		}
	}
	start()
	return r
}

func (r *reading) addTo(input *Input) (problems Problems) {
	holdsOurs := slices.ContainsFunc(r.decoders, func(d *decoder) bool { return d.found != nil })
	var unparsed Problems
	for _, d := range r.decoders {
		problems = append(problems, d.problems...)
		problems = append(problems, input.add(d)...)
		unparsed = append(unparsed, d.unparsed...)
		// Other YAML may share a folder with manifests, but kubectl lets none share a file.
		for _, place := range d.untyped {
			if holdsOurs {
				problems = append(problems, Problem{place, `this document lacks apiVersion or kind; is there a stray "---" above it?`})
			}
		}
	}
	if unparsed != nil {
		input.unseen = append(input.unseen, unseen{unparsed, mentions(r.text)})
		input.Unparsed = append(input.Unparsed, unparsed...)
	}
	return problems
}
