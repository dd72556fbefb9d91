package convert

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	// nameLimit lets a name serve as a label's value too.
	nameLimit  = 63
	hashLength = 8
)

var (
	kindPrefix = regexp.MustCompile(`^(topic|pool|router|operation|op|input)\.`)
	wordStart  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	separators = regexp.MustCompile(`[^a-z0-9]+`)
)

// slug makes order-events of topic.order_events and of OrderEvents.
func slug(id string) string {
	words := wordStart.ReplaceAllString(kindPrefix.ReplaceAllString(id, ""), "$1-$2")
	return strings.Trim(separators.ReplaceAllString(strings.ToLower(words), "-"), "-")
}

func clipName(name string) string { return clipTo(name, nameLimit) }

func clipTo(name string, limit int) string {
	return strings.TrimRight(name[:min(len(name), limit)], "-")
}

// naming is an object's id, which is unique within its kind, and the name that it would get if that were free.
type naming struct{ id, wanted string }

func namingOf(entry value) naming { return naming{entry.name, slug(entry.name)} }

// naming joins operation and input, unless the input's id already holds both.
func (in *input) naming() naming {
	operation, wanted := slug(in.boundary.Operation), slug(in.boundary.Input)
	if !strings.HasPrefix(wanted+"-", operation+"-") {
		wanted = strings.Trim(operation+"-"+wanted, "-")
	}
	return naming{fmt.Sprintf("%q %q", in.boundary.Operation, in.boundary.Input), wanted}
}

// distinctNames names the items of one kind. A wanted name that is shared, empty or too
// long gets a hash of the id, so that no name depends on the model's order.
func distinctNames[T any](items []T, namingOf func(T) naming) []string {
	namings := make([]naming, len(items))
	uses := map[string]int{}
	for i, item := range items {
		namings[i] = namingOf(item)
		uses[namings[i].wanted]++
	}
	names := make([]string, len(items))
	var hashed []int
	for i, n := range namings {
		names[i] = n.wanted
		if uses[n.wanted] > 1 || n.wanted == "" || len(n.wanted) > nameLimit {
			hashed = append(hashed, i)
		}
	}
	slices.SortFunc(hashed, func(a, b int) int { return cmp.Compare(namings[a].id, namings[b].id) })
	for _, i := range hashed {
		stem := clipTo(cmp.Or(namings[i].wanted, "id"), nameLimit-hashLength-1)
		for sum := sha256.Sum256([]byte(namings[i].id)); uses[names[i]] > 0; sum = sha256.Sum256(sum[:]) {
			names[i] = fmt.Sprintf("%s-%x", stem, sum[:hashLength/2])
		}
		uses[names[i]]++
	}
	return names
}
