package corpus

import (
	"fmt"
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// The documented limits.
const (
	MaxSchemas      = 512
	MaxPaths        = 8
	MaxRequirements = 32
	MaxNameLength   = 253
)

// Limits returns a Refusal for each limit: Valid is at it, and Broken one past it.
func Limits() []Refusal {
	const topic, subscription, router = v1alpha1.KindTopic, v1alpha1.KindSubscription, v1alpha1.KindRouter
	const (
		tooLong     = "may not be more than 253"
		subscribe   = `"topicRef":{"name":"events"},`
		route       = `"boundary":{"operation":"update","input":"request"},"poolRef":{"name":"workers"},`
		requirement = `{"name":"r%d","property":"Serialized"}`
	)
	name := func(n int) string { return strings.Repeat("a", n) }
	list := func(item string) func(int) string {
		return func(n int) string {
			items := make([]string, n)
			for i := range items {
				items[i] = fmt.Sprintf(item, i)
			}
			return strings.Join(items, ",")
		}
	}
	limits := []struct {
		kind           v1alpha1.Kind
		limit          int
		spec           string
		fill           func(n int) string
		field, message string
	}{
		{topic, MaxSchemas, `"messages":[%s]`, list(`"S%d"`), "messages", "at most 512 items"},
		{topic, MaxNameLength, `"messages":["%s"]`, name, "messages[0]", tooLong},
		{topic, MaxPaths, `"messages":["S"],"grouping":{"key":[%s]}`, list(`"p%d"`), "grouping.key", "at most 8 items"},
		{topic, MaxPaths, `"messages":["S"],"grouping":{"keyBySchema":{"S":[%s]}}`, list(`"p%d"`), "grouping.keyBySchema.S", "at most 8 items"},
		{topic, MaxNameLength, `"messages":["S"],"grouping":{"key":["%s"]}`, name, "grouping.key[0]", tooLong},
		{subscription, MaxNameLength, `"topicRef":{"name":"%s"}`, name, "topicRef.name", tooLong},
		{subscription, MaxSchemas, subscribe + `"messages":[%s]`, list(`"S%d"`), "messages", "at most 512 items"},
		{subscription, MaxSchemas, subscribe + `"grouping":{"keyBySchema":{%s}}`, list(`"S%d":["id"]`), "grouping.keyBySchema", "at most 512"},
		{
			subscription, MaxNameLength, subscribe + `"deduplication":{"keyBySchema":{"%s":["id"]}}`, name,
			"deduplication.keyBySchema", "a name of 1 to 253 characters",
		},
		{subscription, MaxRequirements, subscribe + `"requirements":[%s]`, list(requirement), "requirements", "at most 32 items"},
		{subscription, MaxNameLength, subscribe + `"requirements":[{"name":"%s","property":"Retried"}]`, name, "requirements[0].name", tooLong},
		{subscription, MaxNameLength, subscribe + `"boundary":{"operation":"%s","input":"created"}`, name, "boundary.operation", tooLong},
		{subscription, MaxNameLength, subscribe + `"boundary":{"operation":"update","input":"%s"}`, name, "boundary.input", tooLong},
		{subscription, MaxNameLength, subscribe + `"dispatch":{"poolRef":{"name":"%s"}}`, name, "dispatch.poolRef.name", tooLong},
		{router, MaxPaths, route + `"routing":{"key":[%s],"memberAssignment":"ConsistentHash"}`, list(`"p%d"`), "routing.key", "at most 8 items"},
		{router, MaxRequirements, route + `"requirements":[%s]`, list(requirement), "requirements", "at most 32 items"},
		{router, MaxNameLength, route + `"requirements":[{"name":"%s","property":"Ordered"}]`, name, "requirements[0].name", tooLong},
	}
	refusals := make([]Refusal, len(limits))
	for i, l := range limits {
		build := func(n int) []byte {
			return fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,"metadata":{"name":"limit-%d","namespace":"default"},"spec":{%s}}`,
				v1alpha1.GroupVersion, l.kind, i, fmt.Sprintf(l.spec, l.fill(n)))
		}
		refusals[i] = Refusal{string(l.kind) + "/" + l.field, build(l.limit), build(l.limit + 1), "spec." + l.field, l.message}
	}
	return refusals
}
