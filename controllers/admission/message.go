package admission

import (
	"context"
	"fmt"
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
	"conseqa.dev/conseqa-operator/internal/verify/impact"
)

const (
	// pageLimit leaves room for the counts. Past 4096 characters in all, the API server cuts every warning short.
	pageLimit = 3600

	howToGoOn = "To go on, mend the edit. If it is one of several that are safe together, apply the others first, and then this one again. " +
		"To accept the risk, first give each requirement a waiver: {until: YYYY-MM-DD, reason: ...}. " +
		"Edits are denied here because namespace %s has the label " + Label + "=enforce; with warn they pass."
)

func warnings(ctx context.Context, to *audience, v verdict) []string {
	p := page{to: to}
	p.addLost(ctx, v.warned)
	var weakened []notice
	for _, weakening := range v.weakenings {
		weakened = append(weakened, notice{weakening.Object, func() string { return "Weakening: " + weakening.Message }})
	}
	p.add(ctx, "weakening", weakened)
	return p.lines
}

func denial(ctx context.Context, to *audience, v verdict) string {
	p := page{to: to}
	p.addLost(ctx, v.denied)
	return fmt.Sprintf("this edit would cost %s.\n%s\n"+howToGoOn, text.Count(len(v.denied), "proof"), strings.Join(p.lines, "\n"), to.namespace)
}

// page is the lines of one answer.
type page struct {
	to    *audience
	lines []string
	size  int
}

// notice is one line about an object. It is worded only if it is shown.
type notice struct {
	object v1alpha1.ObjectRef
	line   func() string
}

// add gives each notice a line, while there is room and its object may be named, and counts the others under the noun.
func (p *page) add(ctx context.Context, noun string, notices []notice) {
	var hidden, leftOut int
	for _, n := range notices {
		if p.size > pageLimit {
			leftOut++
			continue
		}
		if !p.to.mayName(ctx, n.object) {
			hidden++
			continue
		}
		line := text.Clip(text.Plain(n.line()), pageLimit)
		p.size += len(line)
		if p.size > pageLimit {
			leftOut++
		} else {
			p.lines = append(p.lines, line)
		}
	}
	if hidden > 0 {
		p.lines = append(p.lines, fmt.Sprintf("Not named: %s in other namespaces.", text.Count(hidden, noun)))
	}
	if leftOut > 0 {
		p.lines = append(p.lines, fmt.Sprintf("No room for %s. `conseqa-operator check --cluster` lists all.", text.Count(leftOut, "more "+noun)))
	}
}

func (p *page) addLost(ctx context.Context, lost []impact.Change) {
	notices := make([]notice, len(lost))
	for i := range lost {
		notices[i] = notice{lost[i].Object, func() string { return p.describe(ctx, lost[i]) }}
	}
	p.add(ctx, "lost proof", notices)
}

func (p *page) describe(ctx context.Context, lost impact.Change) string {
	obstacle := lost.Obstacles[0]
	cause := obstacle.Message
	if !p.to.mayName(ctx, obstacle.ObjectRef) {
		cause = fmt.Sprintf("see %s, and the %s of another namespace.", obstacle.Field, obstacle.ObjectRef.Kind)
	}
	return fmt.Sprintf("%s would lose the proof of %s (%s). %s: %s", lost.Object, text.Word(lost.Requirement), lost.Claim, obstacle.Reason, cause)
}
