package observe

import (
	"maps"
	"time"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// memberLimit is the most members of one boundary that are told apart.
const memberLimit = 2048

// pool is the runs of each member, over all the boundaries that share its limit.
type pool struct {
	memory
	// sharers are by serial number.
	sharers map[uint32]*boundary
	// entities are the runs of each key, over the boundaries that name one entity.
	entities memory
}

func (p *pool) forget() {
	p.memory.forget()
	p.entities.forget()
}

// boundary is a declaration with what has been seen of it. Its methods are the rules.
type boundary struct {
	Declaration
	memory
	serial uint32
	pool   *pool
	// rivals could pick the same spans.
	rivals  []*boundary
	members map[uint64]*member
	// pinMoved is when keys last changed partitions, or 0.
	pinMoved int64
	// suspects hold when the overlaps in each member were.
	suspects map[suspect]period
	denials  map[v1alpha1.Fact]*denial
	coverage Coverage
	// drainedSkips are those that Drain has handed over.
	drainedSkips [skipReasons]int
}

func (b *boundary) shedKeys() int { return b.shed + b.pool.shed + b.pool.entities.shed }

type suspect struct {
	fact   v1alpha1.Fact
	member uint64
}

type period struct{ first, last int64 }

// denial is a witness as the engine keeps it.
type denial struct {
	runs          [2]run
	origins       [2]origin
	atOnce, count int
	lastSeen      time.Time
}

type origin struct {
	boundary v1alpha1.ObjectRef
	member   string
}

func (d *denial) sameMessage() bool {
	return d.runs[0].message != 0 && d.runs[0].message == d.runs[1].message
}

// sameKey holds of one message too, whether or not its spans give the key.
func (d *denial) sameKey() bool {
	return d.runs[0].key != 0 && d.runs[0].key == d.runs[1].key || d.sameMessage()
}

// judge holds one invocation against every claim.
func (b *boundary) judge(h hasher, r *run, m *message, k key, now time.Time) {
	r.destination, r.partition, r.offset, r.message = m.destinationHash, m.partition, m.offset, m.id
	// Each group gets every message, so no two groups share a key, lane or message.
	group := uint64(1)
	if b.Group == "" && m.group != "" {
		group = h.text(0, m.group)
	}
	if k.hash != 0 {
		r.key = h.number(group, k.hash)
	}

	fresh := b.judgeMember(r, now)
	b.judgeEntities(h, *r, k, now)
	if r.message != 0 {
		b.judgeMessage(h, group, r, now)
	}
	if b.SingleLane {
		// One of the hashes that are never shed.
		if lane := b.track(group >> lowestShare); !lane.has(r) {
			b.judgeLane(lane, b.add(lane, r, now), now)
		}
	}
	switch {
	case r.key != 0:
		b.judgeKey(r, now)
	case b.Keyed && !b.SingleLane && k.mangled:
		b.coverage.Skipped[MangledKey]++
	case b.Keyed && !b.SingleLane:
		b.coverage.Skipped[NoKey]++
	case fresh:
		b.use(now)
	default:
		b.coverage.Skipped[Repeated]++
	}
}

func (b *boundary) use(now time.Time) {
	b.coverage.Spans++
	b.coverage.LastSpan = now
}

// judgeMember finds more at once in a member than its pool's limit. It reports whether the run is new.
func (b *boundary) judgeMember(r *run, now time.Time) bool {
	b.coverage.PeakConcurrency = max(b.coverage.PeakConcurrency, 1)
	t := b.pool.track(r.member)
	if t == nil {
		return true
	}
	if t.has(r) {
		return false
	}
	limit, notable := b.MemberConcurrency, b.coverage.PeakConcurrency
	if limit.made() {
		notable = min(notable, limit.Limit)
	}
	found := t.crowdAround(b.pool.add(t, r, now), notable, false)
	b.coverage.PeakConcurrency = max(b.coverage.PeakConcurrency, found.size)
	if limit.made() && found.size > limit.Limit {
		b.suspect(v1alpha1.FactMemberConcurrency, found, now)
	}
	return true
}

// judgeMessage follows a message by itself, where a fact needs that.
func (b *boundary) judgeMessage(h hasher, group uint64, r *run, now time.Time) {
	// Whatever key its spans leave out, a message has the same one each time.
	standsForKey := r.key == 0 && !b.SingleLane && b.Handover.made()
	if !standsForKey && !b.Delivery.made() {
		return
	}
	t := b.track(h.number(group, r.message))
	if t == nil || t.has(r) {
		return
	}
	if b.Delivery.made() {
		b.judgeDelivery(t, r, now)
	}
	if at := b.add(t, r, now); standsForKey {
		b.judgeHandover(t, at, now)
	}
}

// judgeDelivery finds a second run of a message that no failure explains.
func (b *boundary) judgeDelivery(t *track, r *run, now time.Time) {
	for i := range t.runs {
		other := &t.runs[i]
		gap := max(r.start-other.end, other.start-r.end)
		maybeOneRun := sameMember(other, r) && (gap <= memberSlack || sameParent(other, r))
		retried := b.Retries && (mayRetry(other, r) || mayRetry(r, other))
		if !maybeOneRun && !retried {
			b.deny(v1alpha1.FactDelivery, other, r, 0, now)
			return
		}
	}
}

// judgeKey finds a key on two partitions, and judges the key's lane.
func (b *boundary) judgeKey(r *run, now time.Time) {
	t := b.track(r.key)
	switch {
	case t == nil:
		b.coverage.Skipped[Shed]++
		b.coverage.LastSpan = now
		return
	case t.has(r):
		b.coverage.Skipped[Repeated]++
		return
	}
	b.use(now)
	at := b.add(t, r, now)
	if len(t.runs) == 1 {
		return
	}
	b.coverage.Pairs++
	b.coverage.OwnerChanges += t.ownerChangesAt(at)
	for _, i := range [...]int{at - 1, at + 1} {
		if i < 0 || i == len(t.runs) {
			continue
		}
		other := &t.runs[i]
		sincePinMoved := b.pinMoved == 0 || min(other.start, r.start) > b.pinMoved+clockSlack
		if b.Grouping.made() && sincePinMoved && onTwoPartitions(other, r) {
			b.deny(v1alpha1.FactGrouping, other, r, 0, now)
			break
		}
	}
	if !b.SingleLane {
		b.judgeLane(t, at, now)
	}
}

// ownerChangesAt is how many changes of member the run at an index adds to its track.
func (t *track) ownerChangesAt(at int) int {
	change := func(i, j int) int {
		if i < 0 || j == len(t.runs) || sameMember(&t.runs[i], &t.runs[j]) {
			return 0
		}
		return 1
	}
	return change(at-1, at) + change(at, at+1) - change(at-1, at+1)
}

// judgeLane finds a key or lane on two members at once, or over its limit in one.
// A key that the transport sent apart is the fault of neither.
func (b *boundary) judgeLane(t *track, at int, now time.Time) {
	if limit := b.LaneConcurrency; limit.made() {
		if found := t.crowdAround(at, limit.Limit, !b.SingleLane); found.size > limit.Limit {
			b.suspect(v1alpha1.FactLaneConcurrency, found, now)
		}
	}
	if b.Handover.made() {
		b.judgeHandover(t, at, now)
	}
}

func (b *boundary) judgeHandover(t *track, at int, now time.Time) {
	r := &t.runs[at]
	var inPod *run
	brief := false
	near := t.near(r)
	for i := range near {
		switch other := &near[i]; {
		case sameMember(other, r) || !b.SingleLane && sentApart(other, r):
		case overlap(other, r):
			b.deny(v1alpha1.FactHandover, other, r, 2, now)
			return
		case overlapInPod(other, r):
			inPod = other
		case overlapBy(other, r) > memberSlack:
			brief = true
		}
	}
	if brief {
		b.coverage.Brief++
	}
	if inPod != nil {
		b.suspect(v1alpha1.FactHandover, pair(inPod, r), now)
	}
}

// suspect takes an overlap within a member or pod for a witness once another lies a second
// or more from it. One step of the clock could explain any that are closer.
func (b *boundary) suspect(fact v1alpha1.Fact, found crowd, now time.Time) {
	who, at := suspect{fact, found.last.member}, found.last.start
	seen, suspected := b.suspects[who]
	if !suspected || max(at-seen.last, seen.first-at) > int64(time.Hour) {
		seen = period{at, at}
	}
	seen = period{min(seen.first, at), max(seen.last, at)}
	b.suspects[who] = seen
	if seen.last-seen.first < clockSlack {
		b.coverage.Doubtful++
		return
	}
	b.deny(fact, found.other, found.last, found.size, now)
}

func (b *boundary) deny(fact v1alpha1.Fact, one, other *run, atOnce int, now time.Time) {
	if other.start < one.start {
		one, other = other, one
	}
	latest := denial{runs: [2]run{*one, *other}, atOnce: atOnce}
	d := b.denials[fact]
	if d == nil {
		d = &denial{}
		b.denials[fact] = d
	}
	// Two runs of one key show the harm best, so they stay for a while.
	keepExample := d.sameKey() && !latest.sameKey() && other.start-d.runs[1].start < int64(window)
	if !keepExample {
		d.runs, d.atOnce = latest.runs, latest.atOnce
		d.origins = [2]origin{b.originOf(one), b.originOf(other)}
	}
	d.count++
	d.lastSeen = now
}

// admit notes a member, unless there are too many.
func (b *boundary) admit(from *sender, now time.Time) bool {
	m := b.members[from.id]
	if m == nil {
		if len(b.members) == memberLimit {
			return false
		}
		m = &member{name: from.name}
		b.members[from.id] = m
	}
	m.lastSeen = now
	return true
}

// originOf is where a run of this boundary, or of another in its pool, came from.
func (b *boundary) originOf(r *run) origin {
	owner := b.pool.sharers[r.boundary]
	if m := owner.members[r.member]; m != nil {
		return origin{owner.Ref, m.name}
	}
	return origin{owner.Ref, "a former member"}
}

// forgetMembers makes room for new pods, once there have been many.
func (b *boundary) forgetMembers(idle time.Time) {
	if len(b.members) < memberLimit/8 {
		return
	}
	maps.DeleteFunc(b.members, func(_ uint64, m *member) bool { return m.lastSeen.Before(idle) })
	maps.DeleteFunc(b.suspects, func(s suspect, _ period) bool { return b.members[s.member] == nil })
}
