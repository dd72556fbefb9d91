package graph

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"conseqa.dev/conseqa-operator/internal/text"
)

// runeCells is how many cells of a monospace font a character takes.
func runeCells(r rune) int {
	if r <= unicode.MaxASCII {
		return 1
	}
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.In(r, unicode.Mn, unicode.Me):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

func cells(s string) (count int) {
	for _, r := range s {
		count += runeCells(r)
	}
	return count
}

// wrap makes s printable, and breaks it into lines of at most limit cells: after
// a separator, if there is one in the second half of the line.
func wrap(s string, limit int) (lines []string) {
	s = text.Plain(s)
	for cells(s) > limit {
		used, end := 0, 0
		for i, r := range s {
			used += runeCells(r)
			if used > limit {
				if end == 0 || r == ' ' {
					end = i
				}
				break
			}
			if used > limit/2 && strings.ContainsRune(" -_./|", r) {
				end = i + 1
			}
		}
		lines, s = append(lines, strings.TrimSuffix(s[:end], " ")), strings.TrimPrefix(s[end:], " ")
	}
	if s != "" {
		lines = append(lines, s)
	}
	return lines
}
