package draft

import (
	"regexp"
	"slices"
)

var (
	namesTopic = ending(`(topics?|queues?)(-names?|-url)?|(nats|jetstream)-stream(-name)?|in-[0-9]+-destination`)
	inward     = anyWord(`source|input|in|inbound|incoming|consumer?|subscribe|listen|read`)
	outward    = anyWord(`target|output|out|outbound|outgoing|sink|producer?|publish|write|dest|dead|dlq|dlt|retry|reply|results?|errors?|log|storage`)
	isSwitch   = regexp.MustCompile(`^(?i:true|false)$`)
)

// topicSettings are those of a container that name topics, by which way the messages go.
type topicSettings struct{ read, written, undirected []settingName }

func (c *container) topicSettings() (found topicSettings) {
	for _, name := range c.settings {
		switch {
		case !namesTopic.MatchString(name.words) || secretive.MatchString(name.words):
		case outward.MatchString(name.words):
			found.written = append(found.written, name)
		case inward.MatchString(name.words):
			found.read = append(found.read, name)
		default:
			found.undirected = append(found.undirected, name)
		}
	}
	return found
}

// inputs lists the settings that name what a consumer reads. Of several that do not say which way their topics go, it takes none.
func (c *container) inputs() []settingName {
	found := c.topicSettings()
	if found.read == nil && len(found.undirected) == 1 {
		return found.undirected
	}
	return found.read
}

// writes reports whether a producer names the topic. One that may also read it must name it as an output.
func (c *container) writes(topic string, mayRead bool) bool {
	found := c.topicSettings()
	return slices.Contains(c.topicsIn(found.written), topic) || !mayRead && slices.Contains(c.topicsIn(found.undirected), topic)
}

func (c *container) topicsIn(settings []settingName) (topics []string) {
	for _, name := range settings {
		for _, value := range c.values(name.written) {
			topics = append(topics, slices.DeleteFunc(namesIn(value.Text), isSwitch.MatchString)...)
		}
	}
	return topics
}
