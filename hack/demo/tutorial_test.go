package main

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"conseqa.dev/conseqa-operator/test/harness"
)

// TestTutorial types the page's console blocks into a sandbox, and holds the output to what the page shows.
func TestTutorial(t *testing.T) {
	t.Chdir("../..")
	page, err := os.ReadFile("docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := readExamples(string(page))
	if len(examples) == 0 {
		t.Fatal("the page has no commands")
	}

	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	exports := startSandbox(ctx, t, cancel)
	for _, example := range examples {
		// Each command has a shell of its own, so an export is repeated in the later ones.
		if strings.HasPrefix(example.command, "export ") {
			exports += example.command + "\n"
		}
		shell := exec.CommandContext(ctx, "bash", "-o", "pipefail", "-c", exports+example.command)
		output, err := shell.CombinedOutput()
		mustFail := strings.HasPrefix(example.output, "error: ")
		if failed := err != nil; failed != mustFail {
			t.Fatalf("$ %s\n%s\nended with %v (sandbox: %v)", example.command, output, err, context.Cause(ctx))
		}
		if !example.matches(string(output)) {
			t.Fatalf("$ %s\n%s\nbut the page shows:\n%s", example.command, output, example.output)
		}
	}
}

// startSandbox does what make sandbox does, and returns the exports that it prints.
func startSandbox(ctx context.Context, t *testing.T, fail context.CancelCauseFunc) string {
	t.Helper()
	// The second fetches the consumer's modules, which go run would report in its output.
	for _, build := range [][]string{{"make", "build"}, {"go", "-C", "hack/demo/consumer", "build", "-o", os.DevNull, "."}} {
		if output, err := exec.CommandContext(ctx, build[0], build[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", build, err, output)
		}
	}
	// go test caches a pass until a file that the test looked at changes.
	if _, err := os.Stat(operatorPath); err != nil {
		t.Fatal(err)
	}
	cluster, err := harness.Start(harness.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cluster.Stop(); err != nil {
			t.Error(err)
		}
	})
	otlpEndpoint, err := startProduct(ctx, cluster, fail)
	if err != nil {
		t.Fatal(err)
	}
	exports, err := prepareSandbox(ctx, cluster, otlpEndpoint)
	if err != nil {
		t.Fatal(err)
	}
	return exports + "export KUBERC=off KUBECACHEDIR=" + shellQuote(t.TempDir()) + "\n"
}

// example is a command of the page, and the output under it.
type example struct{ command, output string }

var consoleBlock = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")

func readExamples(page string) []example {
	var examples []example
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for _, text := range regexp.MustCompile(`(?m)^\$ `).Split(block[1], -1)[1:] {
			command, output, _ := strings.Cut(text, "\n")
			examples = append(examples, example{command, output})
		}
	}
	return examples
}

// varying is what differs from run to run in the drawing of a witness.
var varying = regexp.MustCompile(`[·█]+ +\S+Z for \S+|partition \d+, offset \d+, trace \w+`)

// matches takes … for any text.
func (e example) matches(output string) bool {
	shown := regexp.QuoteMeta(varying.ReplaceAllString(e.output, "VARIES"))
	pattern := "(?s)^" + strings.ReplaceAll(shown, "…", ".*") + "$"
	return regexp.MustCompile(pattern).MatchString(varying.ReplaceAllString(output, "VARIES"))
}
