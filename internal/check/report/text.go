package report

import (
	"fmt"
	"io"
	"slices"

	"conseqa.dev/conseqa-operator/internal/check"
	"conseqa.dev/conseqa-operator/internal/source/files"
)

func writeText(out io.Writer, result *check.Result) error {
	// Finding a line takes a parse.
	err := writeInOrder(out, slices.Concat(result.Failures, result.Waived), func(text []byte, failure check.Failure) ([]byte, error) {
		text = fmt.Appendf(text, "%s%s: %s\n", prefix(result.Locate(failure.Object, failure.Field)), failure.Object, failure.Summary)
		for _, obstacle := range failure.Obstacles {
			text = fmt.Appendf(text, "  %s%s: %s\n", prefix(locateObstacle(result, failure, obstacle)), obstacle.Reason, obstacle.Message)
		}
		return text, nil
	})
	if err != nil {
		return err
	}
	for _, weakening := range result.Weakenings {
		fmt.Fprintf(out, "%s%s: %s\n", prefix(result.Locate(weakening.Object, weakening.Field)), weakeningLabel(result), weakening.Message)
	}
	for _, change := range result.Changes {
		fmt.Fprintf(out, "%s: %s\n", changeLabels[change.Outcome], changeText(change))
	}
	_, err = fmt.Fprintln(out, summary(result))
	return err
}

func prefix(place files.Position, found bool) string {
	if !found {
		return ""
	}
	return place.String() + ": "
}
