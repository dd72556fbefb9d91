package graph

import (
	"bufio"
	"fmt"
	"html"
	"strings"
)

func writeDot(out *bufio.Writer, g *Graph) {
	fmt.Fprintf(out, `digraph topology {
  graph [rankdir=LR, fontname=Helvetica, labeljust=l, style="rounded,filled", fillcolor=%q, color=%q]
  node [shape=box, fontname=Helvetica, fontsize=12, margin=0.12]
  edge [fontname=Helvetica, fontsize=11, color=%q]
`, boxFill, boxStroke, edgeInk)
	for i, b := range g.boxes {
		fmt.Fprintf(out, "  subgraph cluster_%d {\n    label=<%s>\n", i, dotText(b.title()))
		for _, n := range b.nodes() {
			dotNode(out, n)
		}
		fmt.Fprint(out, "  }\n")
	}
	for _, e := range g.edges() {
		style, label := "solid", `""`
		if e.toEntity {
			style = "dotted, arrowhead=none"
		} else if e.broken() {
			style = "dashed"
		}
		if e.label != nil {
			label = "<" + joinEscaped(e.label, dotText) + ">"
		}
		fmt.Fprintf(out, "  %s -> %s [style=%s, label=%s]\n", e.from.id(), e.to.id(), style, label)
	}
	fmt.Fprint(out, "}\n")
}

func dotNode(out *bufio.Writer, n *node) {
	style := "rounded,filled"
	if n.tone.absent() {
		style += ",dashed"
	}
	fmt.Fprintf(out, "    %s [style=%q, fillcolor=%q, color=%q, penwidth=%d, label=<",
		n.id(), style, palette[n.tone].fill, palette[n.tone].ink, n.strokeWidth())
	for _, l := range n.lines {
		fmt.Fprintf(out, `<font color=%q>%s</font><br align="left"/>`, l.ink(), l.markup(dotText))
	}
	fmt.Fprint(out, ">]\n")
}

// dotText escapes for an HTML-like label, where Graphviz still expands \N and its like.
func dotText(s string) string { return strings.ReplaceAll(html.EscapeString(s), `\`, `\\`) }
