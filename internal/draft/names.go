package draft

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
)

// longestStem leaves room for a number in the 63 characters of a label's value.
const longestStem = 56

var (
	wordStart  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	separators = regexp.MustCompile(`[^a-z0-9]+`)
	// longRun and uuid are what keys and tokens look like, and names seldom do.
	longRun = regexp.MustCompile(`[A-Za-z0-9]{20,}`)
	uuid    = regexp.MustCompile(`(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	// brokerName has no $, { or space, so a placeholder that was never filled is not one.
	brokerName = regexp.MustCompile(`^\w[\w.-]*$`)
)

func isObjectName(name string) bool { return validation.IsDNS1123Subdomain(name) == nil }

func beside(ref v1alpha1.RealRef, kind schema.GroupKind, name string) v1alpha1.RealRef {
	return v1alpha1.RealRef{GroupKind: kind, Namespace: ref.Namespace, Name: name}
}

// slug makes order-events of order_events and of OrderEvents.
func slug(name string) string {
	if strings.ToUpper(name) != name {
		name = wordStart.ReplaceAllString(name, "$1-$2")
	}
	return strings.Trim(separators.ReplaceAllString(strings.ToLower(name), "-"), "-")
}

func lettersOf(name string) string { return strings.ToLower(strings.Map(dropSeparator, name)) }

func dropSeparator(r rune) rune {
	if strings.ContainsRune("._-", r) {
		return -1
	}
	return r
}

// safeName is empty for a value that could be a credential, or that no field could hold.
func safeName(value string) string {
	for _, run := range longRun.FindAllString(value, -1) {
		if strings.ContainsFunc(run, unicode.IsDigit) {
			return ""
		}
	}
	hasParameters := strings.ContainsAny(value, "=?@")
	if hasParameters || uuid.MatchString(value) || len(value) > validation.DNS1123SubdomainMaxLength || text.Plain(value) != value {
		return ""
	}
	return value
}

// namesIn reads a setting's value as a list of topics or groups. Of a queue's URL or path, it keeps the last part.
func namesIn(value string) (names []string) {
	if strings.ContainsAny(value, "=?@") {
		return nil
	}
	for item := range strings.SplitSeq(value, ",") {
		item = strings.TrimSpace(item)
		if strings.Contains(item, "://") || strings.HasPrefix(item, "projects/") {
			item = item[strings.LastIndex(item, "/")+1:]
		}
		if brokerName.MatchString(item) && safeName(item) != "" {
			names = append(names, item)
		}
	}
	return names
}

func first[T any](items []T) (item T) {
	if len(items) > 0 {
		item = items[0]
	}
	return item
}

func stem(wish string) string {
	if isObjectName(wish) && len(wish) <= validation.LabelValueMaxLength {
		return wish
	}
	wish = cmp.Or(slug(wish), "unnamed")
	return strings.TrimRight(wish[:min(len(wish), longestStem)], "-")
}

// namer gives out names that no declaration has.
type namer struct {
	taken sets.Set[v1alpha1.ObjectRef]
	// numbered is the last number that each stem got.
	numbered map[v1alpha1.ObjectRef]int
}

func newNamer(existing []v1alpha1.Object) *namer {
	n := &namer{sets.New[v1alpha1.ObjectRef](), map[v1alpha1.ObjectRef]int{}}
	for _, object := range existing {
		n.taken.Insert(object.Ref())
	}
	return n
}

func (n *namer) claim(kind v1alpha1.Kind, namespace, wish string) v1alpha1.ObjectRef {
	wished := v1alpha1.ObjectRef{Kind: kind, Namespace: namespace, Name: stem(wish)}
	ref := wished
	for n.taken.Has(ref) {
		n.numbered[wished]++
		ref.Name = wished.Name + "-" + strconv.Itoa(n.numbered[wished]+1)
	}
	n.taken.Insert(ref)
	return ref
}
