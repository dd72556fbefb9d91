package lookup

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"conseqa.dev/conseqa-operator/internal/text"
)

const inString = "it stands inside a string, which may not reach the program"

var (
	shellWord = regexp.MustCompile(`[^\s;&|]+`)
	quotes    = strings.NewReplacer(`"`, "", `'`, "")
)

// holdsOptions reports whether launchers turn a variable into flags, as with JAVA_TOOL_OPTIONS.
func holdsOptions(name string) bool {
	for word := range strings.SplitSeq(name, "_") {
		if slices.ContainsFunc([]string{"OPTS", "OPTIONS", "ARGS", "FLAGS"}, func(other string) bool { return strings.EqualFold(word, other) }) {
			return true
		}
	}
	return false
}

func (s *search) flags() (values []Value) {
	argv := slices.Concat(s.Command, s.Args)
	for i := range argv {
		argv[i] = s.expand(argv[i], len(s.Env))
	}
	// After a shell's script, the arguments are the script's.
	throughShell := len(argv) > 1 && strings.HasSuffix(path.Base(argv[0]), "sh") && strings.HasPrefix(argv[1], "-")
	for i, argument := range argv {
		place := Value{Field: fmt.Sprintf("%s.args[%d]", s.field, i-len(s.Command)), Where: s.in("the flag " + text.Word(s.name))}
		if i < len(s.Command) {
			place.Field = fmt.Sprintf("%s.command[%d]", s.field, i)
		}
		direct := s.flagAt(argv, i, place)
		switch {
		case direct == nil && strings.ContainsAny(argument, " \t\n="):
			values = append(values, s.flagsIn(argument, place)...)
		case throughShell:
			values = append(values, doubted(direct, inString)...)
		default:
			values = append(values, direct...)
		}
	}
	for _, name := range s.variableNames(slices.Values(s.options), holdsOptions) {
		for _, options := range s.variable(name, len(s.Env)) {
			values = append(values, s.flagsIn(options.Text, Value{
				ConfigMap: options.ConfigMap, Field: options.Field, Where: text.Word(s.name) + " inside " + options.Where,
			})...)
		}
	}
	return values
}

// flagAt reads --name=v, --name v, -Dname=v, Go's -name and getopt's -w4. With no value, a flag is true and its --no- form false.
func (s *search) flagAt(argv []string, i int, place Value) []Value {
	key, value, hasValue := strings.Cut(argv[i], "=")
	if !strings.HasPrefix(key, "-") {
		return nil
	}
	if negated, isNegated := strings.CutPrefix(key, "--no-"); isNegated && !hasValue {
		if match, _ := matches(negated, s.name); match {
			key, value, hasValue = negated, "false", true
		}
	}
	if short := shortWithValue.FindStringSubmatch(argv[i]); short != nil && short[1] == s.name {
		key, value, hasValue = short[1], short[2], true
	}
	if !hasValue {
		value = "true"
		// A negative number is a value, not the next flag.
		if i+1 < len(argv) && !nextFlag.MatchString(argv[i+1]) {
			value = argv[i+1]
		}
	}
	for _, spelling := range []string{strings.TrimPrefix(strings.TrimPrefix(key, "-D"), "--"), strings.TrimLeft(key, "-")} {
		if match, doubt := matches(spelling, s.name); match {
			place.Text, place.Doubt = value, doubt
			return []Value{place}
		}
	}
	return nil
}

var (
	nextFlag       = regexp.MustCompile(`^-\D`)
	shortWithValue = regexp.MustCompile(`^-([A-Za-z])(\w[\w.]*)$`)
)

// flagsIn searches a shell's script, or a string of options, for the flag and for NAME=v.
func (s *search) flagsIn(script string, place Value) (values []Value) {
	words := shellWord.FindAllString(quotes.Replace(script), -1)
	for i, word := range words {
		found := s.flagAt(words, i, place)
		if key, rest, assigns := strings.Cut(word, "="); found == nil && assigns {
			found = s.flagAt([]string{rest}, 0, place) // as in --jvm-options=-Dname=v
			if match, _ := matches(key, s.name); match {
				place.Text = rest
				found = []Value{place}
			}
		}
		for _, value := range found {
			values = append(values, s.substitute(value, s.inEnvironment)...)
		}
	}
	return doubted(values, inString)
}

func (s *search) in(what string) string { return what + " in container " + text.Word(s.Name) }
