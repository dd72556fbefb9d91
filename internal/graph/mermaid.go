package graph

import (
	"bufio"
	"fmt"
	"strings"
	"unicode"
)

// Mermaid draws nothing past these defaults of its maxEdges and maxTextSize, which a diagram cannot raise.
const (
	mermaidEdgeLimit = 500
	mermaidTextLimit = 50_000
)

// FitsMermaid reports whether Mermaid draws the graph with its default limits.
func (g *Graph) FitsMermaid() bool {
	if len(g.edges()) > mermaidEdgeLimit {
		return false
	}
	var source strings.Builder
	out := bufio.NewWriter(&source)
	writeMermaid(out, g)
	return source.Len()+out.Buffered() <= mermaidTextLimit
}

func writeMermaid(out *bufio.Writer, g *Graph) {
	// The lines are wrapped already.
	fmt.Fprint(out, "---\nconfig: {flowchart: {wrappingWidth: 600}}\n---\nflowchart LR\n")
	for i, b := range g.boxes {
		fmt.Fprintf(out, "  subgraph ns%d[\"%s\"]\n    direction LR\n", i, mermaidText(b.title()))
		for _, n := range b.nodes() {
			label := joinEscaped(n.lines, func(l line) string { return l.markup(mermaidText) })
			fmt.Fprintf(out, "    %s(\"%s\"):::%s\n", n.id(), label, n.tone)
			if n.focused {
				fmt.Fprintf(out, "    style %s stroke-width:%dpx\n", n.id(), n.strokeWidth())
			}
		}
		fmt.Fprintf(out, "  end\n  style ns%d fill:%s,stroke:%s,color:%s\n", i, boxFill, boxStroke, textInk)
	}
	for _, e := range g.edges() {
		arrow := "-->"
		if e.toEntity {
			arrow = "-.-"
		} else if e.broken() {
			arrow = "-.->"
		}
		if e.label != nil {
			arrow += `|"` + joinEscaped(e.label, mermaidText) + `"|`
		}
		fmt.Fprintf(out, "  %s %s %s\n", e.from.id(), arrow, e.to.id())
	}
	if g.Empty() {
		return
	}
	fmt.Fprintf(out, "  linkStyle default stroke:%s\n", edgeInk)
	for _, t := range tones() {
		fmt.Fprintf(out, "  classDef %s fill:%s,stroke:%s,color:%s", t, palette[t].fill, palette[t].ink, textInk)
		if t.absent() {
			fmt.Fprint(out, ",stroke-dasharray:6 4")
		}
		fmt.Fprint(out, "\n")
	}
}

// Mermaid looks for line breaks, formulas and icons after it decodes entities,
// so an invisible word joiner keeps their characters apart.
var mermaidSequences = strings.NewReplacer(`\n`, "\\\u2060n", "$", "$\u2060", ":fa-", ":\u2060fa-")

// mermaidText writes as an entity code each character that is not known to be
// inert, for a label is read as Mermaid, as Markdown and as HTML.
func mermaidText(s string) string {
	s = mermaidSequences.Replace(s)
	var out strings.Builder
	for i, r := range s {
		if inertInMermaid(s[:i], r, s[i+1:]) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

func inertInMermaid(before string, r rune, after string) bool {
	switch r {
	case ' ': // "direction LR" is a statement, even in quotes
		return !strings.HasSuffix(before, "direction")
	case ':': // "style:#" starts a colour, and not an entity
		return strings.HasPrefix(after, " ")
	case '.': // "www.a.b" is a link
		return !strings.HasSuffix(before, "www")
	case '_': // emphasis, except within a word
		return strings.TrimRightFunc(before, alphanumeric) != before && strings.TrimLeftFunc(after, alphanumeric) != after
	}
	return alphanumeric(r) || strings.ContainsRune("-,()/", r)
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
