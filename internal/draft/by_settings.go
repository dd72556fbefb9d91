package draft

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
)

// settingName is a name as it is written, and as words: KAFKA_GROUP_ID and kafka.groupId are both kafka-group-id.
type settingName struct {
	written, words string
	// letters are the words run together.
	letters string
}

func newSettingName(written string) settingName {
	return settingName{written, slug(written), lettersOf(written)}
}

func anyWord(words string) *regexp.Regexp { return regexp.MustCompile(`(^|-)(` + words + `)(-|$)`) }
func ending(words string) *regexp.Regexp  { return regexp.MustCompile(`(^|-)(` + words + `)$`) }

var (
	// surelyGroup names a consumer group, or its like, whatever else is set.
	surelyGroup = ending(`consumer-?group(-id|-name)?|(kafka|consumer|stream-bindings|messaging-incoming)(-.+)?-group(-?id|-name)?|queue-group|` +
		`durable-name|(nats|jetstream)(-.+)?-(durable|consumer)(-name)?|(pub-?sub|service-?bus|pulsar)(-.+)?-subscription(-id|-name)?|` +
		`(kafka|streams)(-.+)?-application-id`)
	// perhapsGroup does so only beside a sign of a broker.
	perhapsGroup = regexp.MustCompile(`(^|-)(group-?id|application-id)$|^group$`)
	otherGroup   = anyWord(`user|admin|security|resource|log|unix|fs|run|process|ldap|oidc|oauth|auth|chat|telegram|gitlab|maven|node`)
	signOfBroker = anyWord(`kafka|topics?|brokers?|bootstrap-servers?`)
	// onlyForConsumers is of no use to a producer.
	onlyForConsumers = regexp.MustCompile(`(^|-)(auto-offset-reset|max-poll-records|(key|value)-deserializer)$|` +
		`^spring-(kafka|rabbitmq)-listener-|^mp-messaging-incoming-`)

	secretive = anyWord(`secret|password|passwd|token|credentials?|sasl`)
	// notAGroup is empty, a switch, or the number of a Unix group.
	notAGroup     = regexp.MustCompile(`^(?i:true|false|[0-9]{0,5})$`)
	brokerAddress = ending(`(kafka|rabbit(mq)?|amqp|nats|pulsar|sqs|queue)(-.+)?-(addr(ess)?|brokers?|host(s|name)?|servers?|ur[il])|bootstrap-servers?`)
)

// settingClue is a setting that only a consumer would have.
type settingClue struct {
	settingName
	container *container
	group     string
	// configMap holds it, or is empty.
	configMap string
}

func (f *Findings) findBySettings() {
	clues := map[*workload]*settingClue{}
	readByWorker := map[inNamespace]bool{}
	for _, w := range f.workloads.all {
		if clue := w.settingClue(); clue != nil {
			clues[w] = clue
			if !w.served && clue.configMap != "" {
				readByWorker[inNamespace{w.ref.Namespace, clue.configMap}] = true
			}
		}
	}
	for _, w := range f.workloads.all {
		clue := clues[w]
		// An application's web server and its worker often share one ConfigMap.
		if clue == nil || w.served && readByWorker[inNamespace{w.ref.Namespace, clue.configMap}] {
			continue
		}
		sighting := Consumer{Subject: w.ref, workload: w, container: clue.container, Group: clue.group}
		sighting.Clues = []string{"it sets " + text.Word(clue.written)}
		f.addEach(clue.container.topicsIn(clue.container.inputs()), sighting)
	}
}

// Unclear lists the undeclared workloads that can reach a broker and show no sign of consuming. Each may only produce.
func (f *Findings) Unclear() (refs []v1alpha1.RealRef) {
	hasAddress := func(c *container) bool {
		return slices.ContainsFunc(c.settings, func(name settingName) bool { return brokerAddress.MatchString(name.words) })
	}
	for _, w := range f.workloads.all {
		reachesBroker := slices.ContainsFunc(w.containers, hasAddress) || f.pubSubComponents(w) != nil
		if reachesBroker && f.bySubject[w.ref] == nil && f.declared.pools(w.ref) == nil {
			refs = append(refs, w.ref)
		}
	}
	return refs
}

// settingClue prefers a group, and of several the plainest name: consumer-group over followed-consumer-group.
func (w *workload) settingClue() *settingClue {
	var groups, others []*settingClue
	for _, c := range w.containers {
		for _, name := range c.settings {
			isGroup := c.namesGroup(name)
			if !isGroup && !onlyForConsumers.MatchString(name.words) {
				continue
			}
			clue := &settingClue{settingName: name, container: c}
			values := c.values(name.written)
			if len(values) > 0 {
				clue.configMap = values[0].ConfigMap
			}
			switch {
			case !isGroup:
				others = append(others, clue)
			case len(values) == 0 || secretive.MatchString(name.words):
				groups = append(groups, clue)
			case !notAGroup.MatchString(values[0].Text):
				clue.group = first(namesIn(values[0].Text))
				groups = append(groups, clue)
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b *settingClue) int { return cmp.Compare(len(a.words), len(b.words)) })
	return cmp.Or(append(groups, others...)...)
}

func (c *container) namesGroup(name settingName) bool {
	// Most names have none of these words, and a search for them is much faster than the patterns.
	if !containsAny(name.words, "group", "durable", "consumer", "subscription", "application") {
		return false
	}
	if surelyGroup.MatchString(name.words) {
		return true
	}
	return perhapsGroup.MatchString(name.words) && !otherGroup.MatchString(name.words) &&
		slices.ContainsFunc(c.settings, func(other settingName) bool { return signOfBroker.MatchString(other.words) })
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
