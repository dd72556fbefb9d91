package evidence

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/evidence/lookup"
	"conseqa.dev/conseqa-operator/internal/text"
)

// setting is an entry of spec.settings, or the concurrencyEnv that is short for one.
type setting struct {
	v1alpha1.Setting
	field string
}

func settingsOf(declaration v1alpha1.Object) (settings []setting) {
	if pool, isPool := declaration.(*v1alpha1.ExecutionPool); isPool && pool.Spec.RealizedBy != nil && pool.Spec.RealizedBy.ConcurrencyEnv != nil {
		variable := pool.Spec.RealizedBy.ConcurrencyEnv
		settings = append(settings, setting{
			v1alpha1.Setting{Fact: v1alpha1.FactMemberConcurrency, Name: variable.Name, Container: variable.Container}, RealizedByField + ".concurrencyEnv",
		})
	}
	for i, entry := range declaration.Settings() {
		settings = append(settings, setting{entry, "spec.settings[" + strconv.Itoa(i) + "]"})
	}
	return settings
}

// judgeSettings joins the settings of each fact. Every concurrency must confirm it; an equals that holds takes nothing away.
func (q *inquiry) judgeSettings(settings []setting, report *Report) {
	byFact := map[v1alpha1.Fact]Finding{}
	for _, s := range settings {
		if !q.states(s.Fact) {
			continue
		}
		q.gaps, q.field = nil, s.field
		finding := q.failClosed(s.judge(q))
		finding.Fact = s.Fact
		report.addGaps(q.gaps)
		if s.Equals == nil {
			finding = weakest(byFact[s.Fact], finding)
			byFact[s.Fact] = finding
		} else {
			report.add(finding)
		}
	}
	for _, finding := range byFact {
		report.add(finding)
	}
}

// judge never takes the harmless reading: any value that may be in effect can contradict, and only a sure one confirms.
func (s setting) judge(q *inquiry) Finding {
	found := s.find(q)
	if found.Obstacle != "" {
		q.note(v1alpha1.ReasonSettingNotFound, found.source.String()+" "+found.Obstacle)
	}
	if !found.searched {
		return Finding{}
	}
	var findings []Finding
	for _, value := range found.Values {
		finding := s.judgeValue(q, value, "sets "+value.Where+" to")
		if finding.Basis == v1alpha1.BasisConfirmed {
			finding = finding.unless(found.doubt)
		}
		findings = append(findings, finding.from(found.placeOf(value)))
	}
	unset := "does not set " + text.Word(s.Name+s.JSONPath)
	switch {
	case found.Settled():
	case s.Default != nil && !slices.ContainsFunc(found.Values, lookup.Value.Unread):
		if found.Values != nil {
			unset = "may not set " + text.Word(s.Name+s.JSONPath)
		}
		finding := s.judgeValue(q, lookup.Value{Text: *s.Default}, unset+", and its default is")
		if finding.Basis == v1alpha1.BasisConfirmed {
			finding = finding.unless(found.doubt)
		}
		findings = append(findings, finding.from(Place{Ref: found.source}))
	case found.Values == nil && found.Obstacle == "":
		q.note(v1alpha1.ReasonSettingNotFound, found.source.String()+" "+unset+", and the setting has no default")
	}
	return weakest(findings...)
}

// positiveInteger leaves out a leading zero, which some programs read as octal.
var positiveInteger = regexp.MustCompile(`^[1-9][0-9]{0,17}$`)

// judgeValue starts its finding with lead, such as "sets THREADS to".
func (s setting) judgeValue(q *inquiry, value lookup.Value, lead string) Finding {
	written := strings.TrimSpace(value.Text)
	shown, isShown := quoted(written)
	says := lead + " " + shown
	var finding Finding
	switch count, _ := strconv.ParseInt(written, 10, 64); {
	case value.Hidden() && value.Doubt != "":
		return declared("does not show %s: %s", value.Where, value.Doubt)
	case value.Hidden():
		return declared("takes %s from a Secret, which is never read, or from a ConfigMap that is not in the input", value.Where)
	case s.Equals != nil && sameValue(written, *s.Equals) && !isShown:
		return declared("%s what %s asks for; one setting does not make the fact true", lead, s.field)
	case s.Equals != nil && sameValue(written, *s.Equals):
		return declared("%s, as %s asks; one setting does not make the fact true", says, s.field)
	case s.Equals != nil:
		finding = s.differs(lead, written)
	case !positiveInteger.MatchString(written):
		finding = contradicted("%s, which is no limit of 1 or more", says)
	case count > q.limit(s.Fact):
		finding = contradicted("%s, above the declared limit of %d", says, q.limit(s.Fact))
	default:
		return confirmed("%s", says).unless(value.Doubt)
	}
	if value.Doubt != "" {
		finding.Message += fmt.Sprintf(" (that counts, although %s)", value.Doubt)
	}
	return finding
}

var (
	number  = regexp.MustCompile(`^-?[0-9]{1,9}(\.[0-9]{1,9})?$`)
	boolean = regexp.MustCompile(`^(?i:true|false)$`)
)

func (s setting) differs(lead, written string) Finding {
	shown, isShown := quoted(written)
	switch wanted, wantedIsShown := quoted(*s.Equals); {
	case wantedIsShown:
		return contradicted("%s %s, where %s asks for %s", lead, shown, s.field, wanted)
	case isShown:
		return contradicted("%s %s, which is not what %s asks for", lead, shown, s.field)
	}
	return contradicted("%s another value than %s asks for", lead, s.field)
}

// quoted shows only what cannot be a credential.
func quoted(value string) (shown string, isShown bool) {
	switch {
	case value == "":
		return "nothing", true
	case number.MatchString(value) || boolean.MatchString(value):
		return value, true
	}
	return "some text", false
}

// plainWord is one such as AUTO or auto. With a capital inside, or an underscore, it may be a field's name, whose case matters.
var plainWord = regexp.MustCompile(`^([a-z]+|[A-Z][a-z]*|[A-Z]+)$`)

// sameValue takes off and no for false. Not every program takes on and yes for true.
func sameValue(written, wanted string) bool {
	if plainWord.MatchString(written) && plainWord.MatchString(wanted) {
		written, wanted = strings.ToLower(written), strings.ToLower(wanted)
	}
	return written == wanted || wanted == "false" && (written == "off" || written == "no")
}
