package graph

import (
	"maps"
	"slices"
)

// tone is what a colour means.
type tone string

const (
	plain    tone = "plain"
	proven   tone = "proven"
	unproven tone = "unproven"
	refused  tone = "refused"
	missing  tone = "missing"
	hidden   tone = "hidden"
)

func (t tone) absent() bool { return t == missing || t == hidden }

// Each colour is set, backgrounds too, so the page's own do not matter.
const (
	boxFill   = "#f6f8fa"
	boxStroke = "#afb8c1"
	edgeInk   = "#6e7781"
	textInk   = "#1f2328"
)

var palette = map[tone]struct{ fill, ink string }{
	plain:    {"#ffffff", "#57606a"},
	proven:   {"#dafbe1", "#116329"},
	unproven: {"#fff8c5", "#7d4e00"},
	refused:  {"#ffebe9", "#a40e26"},
	missing:  {"#ffffff", "#a40e26"},
	hidden:   {"#eaeef2", "#57606a"},
}

func tones() []tone { return slices.Sorted(maps.Keys(palette)) }

func (l line) ink() string {
	if l.tone == "" {
		return textInk
	}
	return palette[l.tone].ink
}

// bySeverity orders the tones of a boundary, which takes its worst.
var bySeverity = []tone{plain, proven, unproven, refused}

func (t tone) worseThan(other tone) bool {
	return slices.Index(bySeverity, t) > slices.Index(bySeverity, other)
}
