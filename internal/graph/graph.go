// Package graph draws Topics, boundaries and pools with their verdicts. Build
// makes one model, and each format has a writer.
package graph

import (
	"bufio"
	"slices"
	"strconv"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

// Formats maps each output format to its writer. Flush reports a failed write.
var Formats = map[string]func(*bufio.Writer, *Graph){"mermaid": writeMermaid, "dot": writeDot, "svg": writeSVG}

// Graph is what is drawn, in order from the top. Its text is printable, and not yet escaped for any format.
type Graph struct{ boxes []*box }

// box is a namespace.
type box struct {
	name    string
	columns [columnCount][]*node
}

type column int

const (
	topics column = iota
	boundaries
	pools
	columnCount
)

func columnOf(kind v1alpha1.Kind) column {
	switch kind {
	case v1alpha1.KindTopic:
		return topics
	case v1alpha1.KindExecutionPool, kindEntity:
		return pools
	case v1alpha1.KindSubscription, v1alpha1.KindRouter:
	}
	return boundaries
}

type node struct {
	// serial is unique in the graph, so that no identifier holds a user's text.
	serial  int
	box     *box
	column  column
	tone    tone
	focused bool
	// unknown means that a verdict depends on something that could not be read.
	unknown bool
	lines   []line
	// A boundary has edges, and a Topic, pool or entity has users.
	topic, pool *edge
	entities    []*edge
	users       []*node
}

func (n *node) id() string { return "n" + strconv.Itoa(n.serial) }

type line struct {
	text string
	tone tone
	bold bool
}

type edge struct {
	from, to *node
	label    []string
	// toEntity means that it carries no messages.
	toEntity bool
}

func (e *edge) leavesNamespace() bool { return e.from.box != e.to.box }

// broken reports whether an end is only a name, so nothing is known to flow.
func (e *edge) broken() bool { return e.from.tone.absent() || e.to.tone.absent() }

func (n *node) edges() []*edge {
	return slices.DeleteFunc(append([]*edge{n.topic, n.pool}, n.entities...), func(e *edge) bool { return e == nil })
}

func (b *box) title() string { return "namespace " + b.name }

func (b *box) nodes() []*node { return slices.Concat(b.columns[:]...) }

func (g *Graph) edges() (all []*edge) {
	for _, b := range g.boxes {
		for _, n := range b.columns[boundaries] {
			all = append(all, n.edges()...)
		}
	}
	return all
}

// Empty reports whether there is nothing to draw.
func (g *Graph) Empty() bool { return len(g.boxes) == 0 }

func (n *node) strokeWidth() int {
	if n.focused {
		return 4
	}
	return 1
}
