package jetstream

import "testing"

// backlog is so many that a group's random choice reaches both clients.
const backlog = 40

func TestTheServerBehavesAsEachRowSays(t *testing.T) {
	for _, row := range consumers {
		t.Run(row.name, func(t *testing.T) {
			t.Parallel()
			// The row sets only how long each scenario waits.
			got := behavior{
				attempts:       newStage(t, row.spec).attempts(row.seen.attempts),
				settledByLater: row.seen.attempts > 1 && newStage(t, row.spec).settledByLater(row.seen),
				overlapAt:      newStage(t, row.spec).overlapAt(row.seen),
				overtaken:      newStage(t, row.spec).overtaken(row.seen),
			}
			if got != row.seen {
				t.Errorf("the clients saw %+v, want %+v", got, row.seen)
			}
		})
	}
}

// attempts fails one message again and again.
func (s *stage) attempts(expected int) int {
	held := s.start()
	for held.attempt < endless {
		retry, retried := s.failAndAwaitRetry(held, held.attempt < expected)
		if !retried {
			return held.attempt
		}
		held = retry
	}
	return endless
}

// overlapAt has one client hold each of a message's first two attempts.
func (s *stage) overlapAt(expected behavior) int {
	held := s.start()
	s.publish(backlog)
	for attempt := 1; attempt <= 2; attempt++ {
		if _, overlaps := s.await(attempt == expected.overlapAt, func(d delivery) bool { return d.client != held.client }); overlaps {
			return attempt
		}
		var retried bool
		held, retried = s.failAndAwaitRetry(held, attempt < expected.attempts)
		if !retried {
			break
		}
	}
	return 0
}

func isLater(d delivery) bool { return d.sequence > 1 }

// overtaken fails the first message once a later one has started.
func (s *stage) overtaken(expected behavior) bool {
	held := s.start()
	s.publish(1)
	if _, started := s.await(expected.overtaken, isLater); !started {
		return false
	}
	_, retried := s.failAndAwaitRetry(held, expected.overtaken)
	return retried
}

// settledByLater fails the first message once a later one is acknowledged.
func (s *stage) settledByLater(expected behavior) bool {
	held := s.start()
	s.publish(1)
	later, started := s.await(expected.overtaken, isLater)
	if !started {
		return false
	}
	_, err := later.client.Request(later.Reply, []byte("+ACK"), patience)
	must(s.T, err)
	_, retried := s.failAndAwaitRetry(held, !expected.settledByLater)
	return !retried
}
