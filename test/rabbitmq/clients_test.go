package rabbitmq

import (
	"fmt"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	// endless is more attempts than any row's limit, and than the default.
	endless = 30
	backlog = 6
	// quiet is how long a delivery that is not expected has to come.
	quiet = 400 * time.Millisecond
)

func TestTheServerBehavesAsEachRowSays(t *testing.T) {
	s := newServer(t)
	seen, accepted := make([]behavior, len(queues)), make([]int, len(queues))
	for i, row := range queues {
		t.Run(row.name, func(t *testing.T) {
			on := func(scenario string) *stage { return s.newStage(t, fmt.Sprint(scenario, i), row.spec) }
			// The row sets only how long each scenario waits.
			seen[i].shared = on("shared").shared(row.seen.shared)
			seen[i].reordered = on("reordered").reordered()
			if row.spec.Type != "stream" { // which requeues nothing: a client reads again from its offset
				seen[i].overtaken = on("overtaken").overtaken()
				seen[i].givesUp = on("givesUp").givesUp(row.seen.givesUp)
			}
			accepted[i] = on("backlog").leaveBacklog()
		})
	}
	time.Sleep(shortTime*time.Millisecond + quiet)
	s.stop()
	s.start(t)
	for i, row := range queues {
		seen[i].loses = s.connect(t, fmt.Sprint("backlog", i), row.spec).drain(accepted[i], row.seen.loses) < accepted[i]
		if seen[i] != row.seen {
			t.Errorf("%s: the clients saw %+v, want %+v", row.name, seen[i], row.seen)
		}
	}
	if refusal := s.declare(t, "quoted", durable("classic", arguments{single: "true"})); !strings.Contains(refusal, "invalid arg") {
		t.Errorf("a quoted true got %q", refusal)
	}
	// The rules know an existing queue that differs from its spec by these words.
	s.newStage(t, "existing", durable("classic", nil))
	if refusal := s.declare(t, "existing", durable("classic", arguments{single: true})); !strings.Contains(refusal, "inequivalent arg") {
		t.Errorf("other arguments for an existing queue got %q", refusal)
	}
}

// stage is one queue for one scenario.
type stage struct {
	*testing.T
	connection *amqp.Connection
	queue      string
	spec       spec
}

func (s *server) newStage(t *testing.T, queue string, given spec) *stage {
	if refusal := s.declare(t, queue, given); refusal != "" {
		t.Fatal(refusal)
	}
	return s.connect(t, queue, given)
}

func (s *server) connect(t *testing.T, queue string, given spec) *stage {
	connection, err := amqp.Dial(s.url())
	must(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	return &stage{t, connection, queue, given}
}

func (s *stage) channel() *amqp.Channel {
	channel, err := s.connection.Channel()
	must(s.T, err)
	return channel
}

// publish sends a message for each priority, numbered from 0, and counts those that the server took.
func (s *stage) publish(priorities ...uint8) (accepted int) {
	channel := s.channel()
	must(s.T, channel.Confirm(false))
	for i, priority := range priorities {
		message := amqp.Publishing{Body: []byte{byte(i)}, Priority: priority, DeliveryMode: amqp.Persistent}
		confirmation, err := channel.PublishWithDeferredConfirm("", s.queue, false, false, message)
		must(s.T, err)
		if confirmation.Wait() {
			accepted++
		}
	}
	return accepted
}

// consume takes one message at a time.
func (s *stage) consume(channel *amqp.Channel) (<-chan amqp.Delivery, error) {
	must(s.T, channel.Qos(1, 0, false))
	options := amqp.Table{}
	if s.spec.Type == "stream" {
		options["x-stream-offset"] = "first"
	}
	return channel.Consume(s.queue, "", false, false, false, false, options)
}

func (s *stage) client() <-chan amqp.Delivery {
	deliveries, err := s.consume(s.channel())
	must(s.T, err)
	return deliveries
}

func await(deliveries <-chan amqp.Delivery, expected bool) (amqp.Delivery, bool) {
	wait := quiet
	if expected {
		wait = 20 * quiet
	}
	select {
	case delivery, open := <-deliveries:
		return delivery, open
	case <-time.After(wait):
		return amqp.Delivery{}, false
	}
}

func (s *stage) next(deliveries <-chan amqp.Delivery) amqp.Delivery {
	delivery, came := await(deliveries, true)
	if !came {
		s.Fatalf("%s: no delivery", s.queue)
	}
	return delivery
}

func (s *stage) shared(expected bool) bool {
	s.publish(0, 0)
	s.next(s.client())
	_, came := await(s.client(), expected)
	return came
}

func (s *stage) reordered() bool {
	s.publish(0, 9)
	return s.next(s.client()).Body[0] != 0
}

// overtaken requeues the first message, and sees whether it comes again after the second.
func (s *stage) overtaken() bool {
	s.publish(0, 0)
	deliveries := s.client()
	must(s.T, s.next(deliveries).Reject(true))
	second := s.next(deliveries)
	if second.Body[0] == 0 {
		return false
	}
	must(s.T, second.Ack(false))
	_, retried := await(deliveries, false)
	return retried
}

func (s *stage) givesUp(expected bool) bool {
	s.publish(0)
	deliveries := s.client()
	held := s.next(deliveries)
	for range endless {
		must(s.T, held.Reject(true))
		var retried bool
		held, retried = await(deliveries, !expected)
		if !retried {
			return true
		}
	}
	return false
}

// leaveBacklog has a consumer come and go without handling anything.
func (s *stage) leaveBacklog() (accepted int) {
	channel := s.channel()
	_, err := s.consume(channel)
	must(s.T, err)
	if !s.spec.AutoDelete { // a held message would count against a delivery limit
		must(s.T, channel.Close())
	}
	accepted = s.publish(make([]uint8, backlog)...)
	must(s.T, s.connection.Close())
	return accepted
}

func (s *stage) drain(accepted int, expectLoss bool) (count int) {
	deliveries, err := s.consume(s.channel())
	if err != nil {
		s.Logf("%s: %v", s.queue, err)
		return 0
	}
	for ; count < accepted; count++ {
		delivery, came := await(deliveries, !expectLoss)
		if !came {
			break
		}
		must(s.T, delivery.Ack(false))
	}
	return count
}
