package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/text"
)

// withoutGuesses drops the settings that a plain draft took from all the recipes, since the one that is named knows better.
func (w *completer) withoutGuesses(settings []v1alpha1.Setting) []v1alpha1.Setting {
	guessed := slices.Concat(w.recognise(w.recipes, w.consumer))
	return slices.DeleteFunc(settings, func(own v1alpha1.Setting) bool {
		return slices.ContainsFunc(guessed, func(guess v1alpha1.Setting) bool { return equality.Semantic.DeepEqual(own, guess) })
	})
}

// bindSettings adds those of the example's settings that can be bound to the ones that a declaration has.
func (w *completer) bindSettings(d, example *document) []v1alpha1.Setting {
	settings := d.object.Settings()
	var unbound []string
	for i, setting := range example.object.Settings() {
		placements := w.place(setting, w.consumer)
		if placements == nil && !slices.ContainsFunc(settings, func(own v1alpha1.Setting) bool { return sameName(own, setting) }) {
			d.ask(fmt.Sprintf("%s rests on %s, which nothing here shows. Check it, and add it to settings.", setting.Fact, describe(setting)))
			if !slices.Contains(unbound, describe(setting)) {
				unbound = append(unbound, describe(setting))
			}
		}
		for _, p := range placements {
			settings = w.bind(d, settings, p, example.comments[settingPath(i)])
		}
	}
	if unbound != nil {
		w.warn("nothing checks %s, on which the %s's facts rest: name the object that sets each in its settings",
			text.List(unbound, strings.Clone), d.object.Ref().Kind)
	}
	return settings
}

// bind adds a setting with its comment, unless it is there already.
func (w *completer) bind(d *document, settings []v1alpha1.Setting, p placement, note string) []v1alpha1.Setting {
	if slices.ContainsFunc(settings, p.isBoundBy) {
		return settings
	}
	if len(settings) == mostSettings {
		w.warn("nothing checks %s in %s: %s has no room for more than %d settings", describe(p.Setting), p.in, d.object.Ref(), mostSettings)
		return settings
	}
	if !p.sure && !defaultHolds(p.Setting) {
		w.warn("%s", p.doubt())
		if p.Equals == nil && !p.set {
			// A default would confirm the limit, on no evidence.
			d.ask("Check: " + p.doubt() + ".")
			return settings
		}
		p.Default, note = p.Equals, strings.TrimSpace(note+"\nCheck: "+p.doubt()+".")
	}
	d.comments[settingPath(len(settings))] = note
	return append(settings, p.Setting)
}

// withOtherLimits adds those that other recipes know of and the workload sets. They show a recipe that does not fit.
func (w *completer) withOtherLimits(settings []v1alpha1.Setting) []v1alpha1.Setting {
	known, _ := w.recognise(w.recipes, w.consumer)
	for _, other := range known {
		if other.Equals == nil && !slices.ContainsFunc(settings, func(own v1alpha1.Setting) bool { return own.Name == other.Name }) {
			settings = append(settings, other)
		}
	}
	return settings
}

// withTopicName adds the setting that names the topic, since the Topic's facts are of no other.
func (w *completer) withTopicName(d *document, settings []v1alpha1.Setting) []v1alpha1.Setting {
	c, fact := w.consumer.container, v1alpha1.FactGrouping
	if w.recipe.topic.object.(*v1alpha1.Topic).Spec.Grouping == nil {
		fact = v1alpha1.FactOrdering
	}
	if c == nil || w.consumer.Topic == "" || !w.consumer.workload.bindable() {
		return settings
	}
	for _, name := range c.inputs() {
		if found := c.Find(name.written, c.configMaps); found.Settled() && len(found.Values) == 1 && found.Values[0].Text == w.consumer.Topic {
			setting := v1alpha1.Setting{Fact: fact, Name: name.written, Container: c.Name, Equals: new(w.consumer.Topic)}
			return w.bind(d, settings, placement{setting, w.consumer.Subject, true, true}, "The Topic's facts hold only while it reads this one.")
		}
	}
	return settings
}

func (p placement) doubt() string {
	name := text.Word(p.Name)
	if p.set {
		return fmt.Sprintf("%s sets %s where it may not reach the program, which needs it to be %s", p.in, name, needed(p.Setting))
	}
	return fmt.Sprintf("%s does not set %s, so its code or image must set that to %s", p.in, name, needed(p.Setting))
}

// needed is the value that a recipe needs. A setting with no equals is a limit.
func needed(setting v1alpha1.Setting) string { return *cmp.Or(setting.Equals, new("1")) }

// defaultHolds reports whether a client that is left alone does as the recipe needs.
func defaultHolds(setting v1alpha1.Setting) bool {
	return setting.Default != nil && *setting.Default == needed(setting)
}

// describe names a recipe's setting in a sentence.
func describe(setting v1alpha1.Setting) string {
	if setting.JSONPath != "" {
		return setting.JSONPath + " of the " + setting.ObjectRef.Kind
	}
	return text.Word(setting.Name)
}
