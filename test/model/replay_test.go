package model

import (
	"errors"
	"fmt"
	"slices"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/explain/counterexample"
)

var replayedActions = map[counterexample.Action]action{
	counterexample.Publish: publish, counterexample.Duplicate: duplicate, counterexample.Start: start,
	counterexample.Finish: takeEffect, counterexample.Collapse: collapse, counterexample.Requeue: requeue,
	counterexample.GiveUp: giveUp, counterexample.HandOver: handOver,
}

var replayedViolations = map[counterexample.Violation]violations{
	counterexample.Overlap: overlap, counterexample.Reordered: reordered, counterexample.EffectTwice: effectTwice,
	counterexample.DroppedAsDuplicate: droppedAsDuplicate, counterexample.NeverRetried: neverRetried,
}

// replay takes a counterexample's steps on the machine. Each must be enabled,
// and the last must break the property in the way that the run claims.
func replay(s scenario, property v1alpha1.Property, run *counterexample.Run) error {
	w, err := worldOf(s.keysFor(s.keyOf(property)), run.Messages)
	if err != nil {
		return err
	}
	return replayIn(w, s.behaviour(), s.lanes != "", breaches[property], run)
}

func replayIn(w world, b behaviour, inLanes bool, breach violations, run *counterexample.Run) error {
	m := machine{b, w, uint8(len(run.Steps))}
	var now state
	var broken violations
	// A run names a lane by one number throughout; the machine, by its owner.
	movedLanes := map[int]int{}
	for i, told := range run.Steps {
		action, known := replayedActions[told.Action]
		if !known || told.Message < 0 || told.Message >= w.messages {
			return fmt.Errorf("step %d has an unknown action or message", i+1)
		}
		at := step{action, told.Message, told.Place - 1}
		runningAt := slices.IndexFunc(now.messages[at.message].running[:], func(n uint8) bool { return n > 0 })
		switch owner, moved := movedLanes[at.place]; {
		case action == start && moved:
			at.place = owner
		case action == handOver && inLanes:
			movedLanes[runningAt] = at.place
		case action != start && action != handOver:
			at.place = max(0, runningAt)
		}
		if at.place < 0 || at.place >= places {
			return fmt.Errorf("step %d has an unknown place", i+1)
		}
		var enabled bool
		broken, enabled = m.apply(&now, at)
		if !enabled {
			return fmt.Errorf("step %d is not enabled", i+1)
		}
	}
	if broken&replayedViolations[run.Violation]&breach == 0 {
		return errors.New("its last step does not break the property as it claims")
	}
	return nil
}

// worldOf compares the payloads of a counterexample.
func worldOf(keys keySet, messages []counterexample.Message) (world, error) {
	w := world{messages: len(messages)}
	if w.messages > maxMessages {
		return w, errors.New("it has too many messages")
	}
	for j, second := range messages {
		if !slices.Contains(keys.admitted(), second.Schema) {
			return w, fmt.Errorf("schema %q is not admitted", second.Schema)
		}
		for i, first := range messages[:j] {
			identified := tupleOf(keys.identity, first.Schema) != nil && tupleOf(keys.identity, second.Schema) != nil
			if identified && equalKeys(keys.identity, first, second) {
				return w, errors.New("two of its messages have one identity")
			}
			for alike, key := range keys.byLikeness() {
				if equalKeys(key, first, second) {
					w.pairs[i+j-1] |= alike
				}
			}
		}
	}
	return w, nil
}

func equalKeys(key *v1alpha1.Key, first, second counterexample.Message) bool {
	return equalTuples(first, second, tupleOf(key, first.Schema), tupleOf(key, second.Schema))
}

func equalTuples(first, second counterexample.Message, ofFirst, ofSecond v1alpha1.Tuple) bool {
	return slices.EqualFunc(ofFirst, ofSecond, func(p, q v1alpha1.FieldPath) bool {
		suffixes := slices.Concat([]v1alpha1.FieldPath{""}, listedInside(first, p), listedInside(second, q))
		return !slices.ContainsFunc(suffixes, func(suffix v1alpha1.FieldPath) bool {
			value := ownValue(first, p+suffix)
			return value == "" || value != ownValue(second, q+suffix)
		})
	})
}

func listedInside(m counterexample.Message, path v1alpha1.FieldPath) []v1alpha1.FieldPath {
	var suffixes []v1alpha1.FieldPath
	for _, field := range m.Fields {
		if suffix, ok := within(field.Path, path); ok {
			suffixes = append(suffixes, suffix)
		}
	}
	return suffixes
}

// ownValue is a path's part of the nearest listed field that holds it. It is
// empty, and equal to nothing, if the message lists no such field.
func ownValue(m counterexample.Message, path v1alpha1.FieldPath) string {
	value, nearest := "", 0
	for _, field := range m.Fields {
		if suffix, ok := within(path, field.Path); ok && len(field.Path) > nearest {
			value, nearest = field.Value+"/"+string(suffix), len(field.Path)
		}
	}
	return value
}
