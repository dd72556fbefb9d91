package graph

import (
	"bufio"
	"fmt"
	"html"
)

const svgDashes = ` stroke-dasharray="6 4"`

func writeSVG(out *bufio.Writer, g *Graph) {
	l := layOut(g)
	fmt.Fprintf(out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" `+
		`xml:space="preserve" font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="%d">
<title>Topics, boundaries and pools, with their verdicts</title>
<marker id="arrow" markerWidth="9" markerHeight="8" refX="9" refY="4" markerUnits="userSpaceOnUse" orient="auto">`+
		`<path d="M0 0L9 4L0 8z" fill="%s"/></marker>
`, l.width, l.height, fontSize, edgeInk)
	for _, b := range g.boxes {
		svgRect(out, l.boxes[b], boxFill, boxStroke, "")
	}
	for _, e := range g.edges() {
		svgEdge(out, e, l)
	}
	for _, b := range g.boxes {
		svgText(out, l.titleX, l.boxes[b].y+padding, line{text: b.title(), tone: plain, bold: true})
		for _, n := range b.nodes() {
			svgNode(out, n, l.nodes[n])
		}
	}
	fmt.Fprint(out, "</svg>\n")
}

func svgNode(out *bufio.Writer, n *node, r rect) {
	border := fmt.Sprintf(` stroke-width="%d"`, n.strokeWidth())
	if n.tone.absent() {
		border += svgDashes
	}
	svgRect(out, r, palette[n.tone].fill, palette[n.tone].ink, border)
	for i, l := range n.lines {
		svgText(out, r.x+padding, r.y+padding+i*lineHeight, l)
	}
}

func svgEdge(out *bufio.Writer, e *edge, l *layout) {
	from, to := l.nodes[e.from], l.nodes[e.to]
	startY, bendX, labelX, labelBottom := from.middle(), l.tracksEnd, l.tracksEnd+bendWidth, to.middle()
	if e.from.column == boundaries {
		bendX, labelX, labelBottom = to.x-bendWidth-padding, from.right()+padding, from.middle()
	}
	style := ` marker-end="url(#arrow)"`
	if e.toEntity {
		startY, style = from.bottom()-padding, ` stroke-dasharray="2 3"`
	} else if e.broken() {
		style += svgDashes
	}
	course := fmt.Sprintf("H%[1]dC%[2]d %[3]d %[2]d %[4]d %[5]d %[4]d", bendX, bendX+bendWidth/2, startY, to.middle(), bendX+bendWidth)
	if e.leavesNamespace() {
		// The dot tells a branch from a crossing.
		course = fmt.Sprintf("H%dV%d", l.trackX(e.from), to.middle())
		fmt.Fprintf(out, `<circle cx="%d" cy="%d" r="4" fill="%s"/>`+"\n", l.trackX(e.from), to.middle(), edgeInk)
	}
	fmt.Fprintf(out, `<path d="M%d %d%sH%d" fill="none" stroke="%s" stroke-width="1.5"%s/>`+"\n", from.right(), startY, course, to.x, edgeInk, style)
	for i, part := range e.label {
		svgText(out, labelX, labelBottom-(len(e.label)-i)*lineHeight-2, line{text: part})
	}
}

func svgRect(out *bufio.Writer, r rect, fill, stroke, border string) {
	fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="%d" rx="6" fill="%s" stroke="%s"%s/>`+"\n",
		r.x, r.y, r.width, r.height, fill, stroke, border)
}

func svgText(out *bufio.Writer, x, top int, l line) {
	weight := ""
	if l.bold {
		weight = ` font-weight="bold"`
	}
	fmt.Fprintf(out, `<text x="%d" y="%d" fill="%s"%s>%s</text>`+"\n", x, top+fontSize, l.ink(), weight, html.EscapeString(l.text))
}
