package graph

import (
	"cmp"
	"math"
	"slices"
)

// sweeps is how often rows move towards their neighbours. It is fixed, so ordering costs n log n.
const sweeps = 4

// arrange orders the namespaces and their rows to keep edges short and crossings few.
func arrange(boxes []*box) []*box {
	boxes = subscribersAfterTopics(boxes)
	o := ordering{level: map[*box]int{}, row: map[*node]float64{}}
	for i, b := range boxes {
		o.level[b] = i
		b.columns[boundaries] = linkedTogether(b)
	}
	for range sweeps {
		for _, b := range boxes {
			o.placeSides(b)
			slices.SortStableFunc(b.columns[boundaries], o.compareBoundaries)
		}
	}
	for _, b := range boxes {
		o.numberRows(b)
		for _, side := range [][]*node{b.columns[topics], b.columns[pools]} {
			for _, n := range side {
				o.row[n] = n.meanOfUsers(func(user *node) float64 { return o.row[user] })
			}
			slices.SortStableFunc(side, func(a, b *node) int { return cmp.Compare(o.row[a], o.row[b]) })
		}
	}
	return boxes
}

// depthFirst lists all that the starts reach, each once.
func depthFirst[T comparable](starts []T, next func(T) []T) (order []T) {
	seen := map[T]bool{}
	var visit func([]T)
	visit = func(items []T) {
		for _, item := range items {
			if !seen[item] {
				seen[item] = true
				order = append(order, item)
				visit(next(item))
			}
		}
	}
	visit(starts)
	return order
}

func subscribersAfterTopics(boxes []*box) []*box {
	subscribesElsewhere := func(n *node) bool { return n.topic != nil && n.topic.leavesNamespace() }
	sources := slices.DeleteFunc(slices.Clone(boxes), func(b *box) bool {
		return slices.ContainsFunc(b.columns[boundaries], subscribesElsewhere)
	})
	return depthFirst(append(sources, boxes...), func(b *box) (subscribers []*box) {
		for _, topic := range b.columns[topics] {
			for _, user := range topic.users {
				subscribers = append(subscribers, user.box)
			}
		}
		return subscribers
	})
}

// linkedTogether lists a namespace's boundaries so that those that share a Topic or pool are neighbours.
func linkedTogether(b *box) []*node {
	neighbours := func(n *node) []*node {
		next := slices.Clone(n.users)
		for _, e := range n.edges() {
			next = append(next, e.from, e.to)
		}
		return slices.DeleteFunc(next, func(other *node) bool { return other.box != b })
	}
	// A walk from the middle of a chain folds it, so the second starts where the first ended.
	linked := slices.Concat(b.columns[topics], b.columns[boundaries])
	for range 2 {
		linked = depthFirst(linked, neighbours)
		slices.Reverse(linked)
	}
	return slices.DeleteFunc(linked, func(n *node) bool { return n.column != boundaries })
}

type ordering struct {
	level map[*box]int
	// row is a height within a namespace, counted in boundaries.
	row map[*node]float64
}

func (o ordering) numberRows(b *box) {
	for i, n := range b.columns[boundaries] {
		o.row[n] = float64(i)
	}
}

// placeSides puts each pool amid its users, and each Topic amid its users' pools.
func (o ordering) placeSides(b *box) {
	o.numberRows(b)
	for _, pool := range b.columns[pools] {
		o.row[pool] = pool.meanOfUsers(func(user *node) float64 { return o.row[user] })
	}
	for _, topic := range b.columns[topics] {
		o.row[topic] = topic.meanOfUsers(func(user *node) float64 { return o.row[user.poolOrSelf()] })
	}
}

// compareBoundaries keeps a Topic's subscribers together, in the order of their pools.
func (o ordering) compareBoundaries(a, b *node) int {
	anchorA, anchorB := a.anchor(), b.anchor()
	return cmp.Or(
		cmp.Compare(o.level[anchorA.box], o.level[anchorB.box]),
		cmp.Compare(o.row[anchorA], o.row[anchorB]),
		cmp.Compare(anchorA.serial, anchorB.serial),
		cmp.Compare(o.row[a.poolOrSelf()], o.row[b.poolOrSelf()]),
		cmp.Compare(a.poolOrSelf().serial, b.poolOrSelf().serial),
		cmp.Compare(a.serial, b.serial),
	)
}

func (n *node) anchor() *node {
	if n.topic != nil {
		return n.topic.from
	}
	return n.poolOrSelf()
}

func (n *node) poolOrSelf() *node {
	if n.pool != nil {
		return n.pool.to
	}
	return n
}

// meanOfUsers averages over the users in n's own namespace. With none it is infinite, so n comes last.
func (n *node) meanOfUsers(value func(*node) float64) float64 {
	var sum, count float64
	for _, user := range n.users {
		if user.box == n.box {
			sum, count = sum+value(user), count+1
		}
	}
	if count == 0 {
		return math.Inf(1)
	}
	return sum / count
}
