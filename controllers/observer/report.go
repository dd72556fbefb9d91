package observer

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/observe"
	"conseqa.dev/conseqa-operator/internal/observe/report"
	"conseqa.dev/conseqa-operator/internal/text"
)

const (
	// coverageWindow is how long coverage adds up before it starts again.
	coverageWindow = time.Hour
	messageLimit   = 1024

	// An Observation's annotations are for the next observer that writes it. One for each
	// witness, named after its fact, holds a digest of its terms.
	annotationPrefix = "observer.conseqa.dev/"
	// pickedAnnotation holds a digest of the observedBy.
	pickedAnnotation = annotationPrefix + "observedBy"
	// distanceAnnotation holds how far off the source in a NoData message is.
	distanceAnnotation = annotationPrefix + "distance"
)

func termsAnnotation(fact v1alpha1.Fact) string { return annotationPrefix + string(fact) }

func digest(s string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(s))) }

func pickedBy(d *observe.Declaration) string {
	return digest(fmt.Sprintf("%q %q", []string{d.Service, d.Destination, d.Group, d.Span}, d.KeyAttributes))
}

func ownedBy(observation *v1alpha1.Observation, uid types.UID) bool {
	owner := metav1.GetControllerOfNoCopy(observation)
	return owner == nil || owner.UID == uid
}

// witnessAgainst takes nil for an Observation with none.
func witnessAgainst(observation *v1alpha1.Observation, fact v1alpha1.Fact) *v1alpha1.Witness {
	if observation == nil {
		return nil
	}
	witnesses := observation.Report.Witnesses
	if at := slices.IndexFunc(witnesses, func(w v1alpha1.Witness) bool { return w.Fact == fact }); at >= 0 {
		return &witnesses[at]
	}
	return nil
}

// stamp keeps what the server does of a time.
func stamp(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }

// newsOf is an Observation of only what was drained from the engine.
func newsOf(seen *observe.Boundary, now time.Time) *v1alpha1.Observation {
	news := &v1alpha1.Observation{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{pickedAnnotation: pickedBy(&seen.Declaration)}}}
	news.Report.Coverage = v1alpha1.Coverage{
		Since: stamp(now), LastSpan: stamp(seen.LastSpan), Invocations: int64(seen.Spans), Pairs: int64(seen.Pairs),
		OwnerChanges: int64(seen.OwnerChanges), PeakConcurrency: int64(seen.PeakConcurrency), ShedKeys: int64(seen.ShedKeys),
	}
	for reason, n := range seen.Skipped {
		if observe.Skip(reason) != observe.ReceiveOnly { // a healthy consumer has those too
			news.Report.Coverage.Skipped += int64(n)
		}
	}
	for _, witness := range seen.Witnesses {
		news.Annotations[termsAnnotation(witness.Fact)] = digest(seen.Terms(witness.Fact))
		news.Report.Witnesses = append(news.Report.Witnesses, v1alpha1.Witness{
			Fact: witness.Fact, ObjectRef: witness.Object, Message: report.Event(&witness) + ".", AtOnce: int64(witness.AtOnce), SameKey: witness.SameKey,
			Count: int64(witness.Count), LastSeen: stamp(witness.LastSeen), Invocations: witness.Invocations,
		})
	}
	return news
}

// whySkipped gives the commonest reason, or nothing. Receive spans are the reason only if there is no other.
func whySkipped(seen *observe.Boundary) string {
	others := seen.Skipped
	others[observe.ReceiveOnly] = 0
	if most := slices.Max(others[:]); most > 0 {
		return report.Why(observe.Skip(slices.Index(others[:], most)), &seen.Declaration)
	}
	if seen.Skipped[observe.ReceiveOnly] > 0 {
		return report.Why(observe.ReceiveOnly, &seen.Declaration)
	}
	return ""
}

// merge adds news to an Observation, in place. Either may be nil. What was seen under other terms gives way.
func merge(into, news *v1alpha1.Observation) *v1alpha1.Observation {
	if into == nil {
		return news
	}
	if news == nil {
		return into
	}
	restartUnless(into, news.Annotations[pickedAnnotation])
	addCoverage(&into.Report.Coverage, &news.Report.Coverage)
	for _, witness := range news.Report.Witnesses {
		known := witnessAgainst(into, witness.Fact)
		switch terms := termsAnnotation(witness.Fact); {
		case known == nil:
			into.Report.Witnesses = append(into.Report.Witnesses, witness)
		case into.Annotations[terms] != news.Annotations[terms]:
			*known = witness
		default:
			seeAgain(known, &witness)
		}
	}
	maps.Copy(into.Annotations, news.Annotations)
	return into
}

// restartUnless forgets all that was seen of other spans than those that are picked now.
func restartUnless(observation *v1alpha1.Observation, picked string) {
	if was, noted := observation.Annotations[pickedAnnotation]; noted && was != picked {
		observation.Report = v1alpha1.ObservationReport{Boundary: observation.Report.Boundary}
		maps.DeleteFunc(observation.Annotations, func(name, _ string) bool { return strings.HasPrefix(name, annotationPrefix) })
	}
	metav1.SetMetaDataAnnotation(&observation.ObjectMeta, pickedAnnotation, picked)
}

// seeAgain keeps the message and atOnce, which statuses quote, and so takes only an example that fits them.
func seeAgain(known, again *v1alpha1.Witness) {
	known.Count += again.Count
	if known.LastSeen.Before(&again.LastSeen) {
		known.LastSeen = again.LastSeen
	}
	if known.Message == again.Message && known.AtOnce == again.AtOnce && known.SameKey == again.SameKey {
		known.Invocations = again.Invocations
	}
}

func addCoverage(sum, more *v1alpha1.Coverage) {
	if more.Since.Sub(sum.Since.Time) >= coverageWindow {
		*sum = v1alpha1.Coverage{Since: more.Since, LastSpan: sum.LastSpan}
	}
	if sum.LastSpan.Before(&more.LastSpan) {
		sum.LastSpan = more.LastSpan
	}
	sum.Invocations += more.Invocations
	sum.Pairs += more.Pairs
	sum.OwnerChanges += more.OwnerChanges
	sum.PeakConcurrency = max(sum.PeakConcurrency, more.PeakConcurrency)
	sum.Skipped += more.Skipped
	sum.ShedKeys += more.ShedKeys
}

func dropWitnesses(observation *v1alpha1.Observation, drop func(*v1alpha1.Witness) bool) {
	observation.Report.Witnesses = slices.DeleteFunc(observation.Report.Witnesses, func(w v1alpha1.Witness) bool {
		if !drop(&w) {
			return false
		}
		delete(observation.Annotations, termsAnnotation(w.Fact))
		return true
	})
}

// holdAgainst drops what the declaration no longer bears out. While it is not Accepted its facts are not known, so witnesses stay.
func holdAgainst(observation *v1alpha1.Observation, d *declared) {
	restartUnless(observation, pickedBy(&d.Declaration))
	dropWitnesses(observation, func(w *v1alpha1.Witness) bool {
		terms, noted := observation.Annotations[termsAnnotation(w.Fact)]
		otherTerms := noted && terms != digest(d.Terms(w.Fact))
		withinLimit := d.Limit(w.Fact) > 0 && w.AtOnce <= int64(d.Limit(w.Fact))
		// Declaring another dispatch does not undo an overlap of one key.
		oneKeyOverlapped := w.SameKey && w.Overlaps()
		return d.accepted && (otherTerms || withinLimit) && !oneKeyOverlapped
	})
}

// next is the Observation as it should be stored.
func (e *entry) next(sources []observe.Source, now time.Time) *v1alpha1.Observation {
	d, next, news := e.declared, e.stored.DeepCopy(), e.news.DeepCopy()
	if next == nil {
		ref := v1alpha1.ObservationOf(d.Ref)
		next = &v1alpha1.Observation{ObjectMeta: metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name}}
		next.Report.Boundary = d.Ref
	}
	if metav1.GetControllerOfNoCopy(next) == nil {
		next.OwnerReferences = append(next.OwnerReferences, metav1.OwnerReference{
			APIVersion: v1alpha1.GroupVersion.String(), Kind: string(d.Ref.Kind), Name: d.Ref.Name, UID: d.uid, Controller: new(true),
		})
	}
	// At any other time, what does not fit may come from an observer that knows a newer declaration.
	if e.redeclared || e.stored == nil || news != nil {
		holdAgainst(next, d)
	}
	dropWitnesses(next, func(w *v1alpha1.Witness) bool { return !now.Before(w.Ends()) })
	if news != nil {
		holdAgainst(news, d)
		merge(next, news)
	}
	next.Report.Coverage.Skipped = max(next.Report.Coverage.Skipped, 0)
	e.conclude(next, sources, now)
	return next
}

// conclude sets the state and the message.
func (e *entry) conclude(next *v1alpha1.Observation, sources []observe.Source, now time.Time) {
	r := &next.Report
	switch r.State = r.StateAt(now); r.State {
	case v1alpha1.ObservedViolated:
		var sentences []string
		for _, w := range r.Witnesses {
			sentences = append(sentences, fmt.Sprintf("%s of %s is contradicted. %s", w.Fact, text.Plain(w.ObjectRef.String()), w.Message))
		}
		r.Message = strings.Join(sentences, " ")
		delete(next.Annotations, distanceAnnotation)
	case v1alpha1.ObservedQuiet:
		r.Message = "No span denies a fact, which confirms nothing."
		delete(next.Annotations, distanceAnnotation)
	case v1alpha1.ObservedNoData:
		// Of several observers, the one that came nearest has the word.
		message, distance := e.silence(r, sources)
		if stored, err := strconv.Atoi(next.Annotations[distanceAnnotation]); err != nil || distance < stored || e.skip != "" {
			r.Message = message
			metav1.SetMetaDataAnnotation(&next.ObjectMeta, distanceAnnotation, strconv.Itoa(distance))
		}
	}
	r.Message = text.Clip(r.Message, messageLimit)
}

// silence says why there is no data, and how far this observer was from having some.
func (e *entry) silence(r *v1alpha1.ObservationReport, sources []observe.Source) (message string, distance int) {
	d := &e.declared.Declaration
	if e.skip != "" {
		return "Skipped spans " + e.skip + ".", 0
	}
	if last := r.Coverage.LastSpan; !last.IsZero() {
		return "No usable span has come since " + last.UTC().Format(time.RFC3339) + ".", 1
	}
	distance = math.MaxInt32
	if nearest, found := observe.Nearest(d, sources); found {
		distance = 2 + observe.Distance(d, nearest)
	}
	return report.Missing(d, sources), distance
}
