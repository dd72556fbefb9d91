package counterexample

import (
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// anchors say, for each schema, where a tuple lies inside a key: [order.id] lies at position 0 of the key [order], under .id.
// Equal numbers mean the same place. So a pair of schemas can be ruled out without building its payloads.
type anchors []int

// loose is the anchor of a tuple with a path outside the key.
const loose = 0

// forceAgreement reports whether messages of two schemas that agree on the key
// must agree on the tuple.
func (a anchors) forceAgreement(first, second int) bool {
	return a[first] != loose && a[first] == a[second]
}

// anchorStep says where one more path of the tuple lies.
type anchorStep struct {
	earlier, position int
	suffix            string
}

// anchoring gives out the numbers. Only anchors from the same one can be compared.
type anchoring map[anchorStep]int

func (numbers anchoring) of(tuple, key v1alpha1.KeyFields, schemas []v1alpha1.SchemaName) anchors {
	const emptyTuple = 1
	all := make(anchors, len(schemas))
	for i, schema := range schemas {
		all[i] = emptyTuple
		outer := key.In(schema)
		for _, path := range tuple.In(schema) {
			position, suffix, inside := locate(path, outer)
			if !inside {
				all[i] = loose
				break
			}
			step := anchorStep{all[i], position, suffix}
			if numbers[step] == 0 {
				numbers[step] = emptyTuple + 1 + len(numbers)
			}
			all[i] = numbers[step]
		}
	}
	return all
}

// locate finds the first path of the key that is the given one, or holds it.
func locate(path v1alpha1.FieldPath, key v1alpha1.Tuple) (position int, suffix string, inside bool) {
	for position, outer := range key {
		if suffix, found := strings.CutPrefix(string(path), string(outer)); found && (suffix == "" || suffix[0] == '.') {
			return position, suffix, true
		}
	}
	return 0, "", false
}
