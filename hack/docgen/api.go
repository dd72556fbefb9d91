package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/config/crd"
)

type schema = apiextensionsv1.JSONSchemaProps

// section is the table of one object's fields.
type section struct {
	title  string
	object schema
}

func (s section) link(text string) string {
	anchor := strings.NewReplacer(" ", "-", ".", "").Replace(strings.ToLower(s.title))
	return fmt.Sprintf("[%s](#%s)", text, anchor)
}

// apiWriter gives each distinct object one section, and links to it from every
// field of that shape.
type apiWriter struct {
	page     strings.Builder
	sections []section
}

func apiPage() (string, error) {
	var w apiWriter
	fmt.Fprintf(&w.page, "# API reference\n\nAll kinds are namespaced, in %s. "+
		"All but Observation are in the category `conseqa`. No spec field has a default.\n"+
		"The API server refuses an object that breaks a limit or rule below. [Reasons](reasons.md) has the rules that span objects.\n"+
		"Objects of one shape share a table, which is named for the first of them.\n",
		code(v1alpha1.GroupVersion.String()))
	for _, kind := range crd.Kinds {
		definition, err := crd.Definition(kind)
		if err != nil {
			return "", fmt.Errorf("reading the CRD of %s: %w", kind, err)
		}
		root := definition.Spec.Versions[0].Schema.OpenAPIV3Schema
		fmt.Fprintf(&w.page, "\n## %s\n\n%s\n\nShort name: %s.", kind, prose(root.Description), code(strings.Join(definition.Spec.Names.ShortNames, ", ")))
		next := len(w.sections)
		var links []string
		for _, part := range []string{"spec", "status", "report"} {
			if object, has := root.Properties[part]; has {
				links = append(links, w.sectionFor(string(kind)+" "+part, object).link(part))
			}
		}
		fmt.Fprintf(&w.page, " Fields: %s.\n", strings.Join(links, ", "))
		w.writeSections(next)
	}
	return w.page.String(), nil
}

// sectionFor returns the section of an object of this shape, adding one if it is new.
func (w *apiWriter) sectionFor(title string, object schema) section {
	object.Description = ""
	for _, known := range w.sections {
		if reflect.DeepEqual(known.object, object) {
			return known
		}
	}
	w.sections = append(w.sections, section{title, object})
	return w.sections[len(w.sections)-1]
}

// writeSections writes the sections from an index on, each followed by those that it adds.
func (w *apiWriter) writeSections(from int) {
	for _, s := range slices.Clone(w.sections[from:]) {
		next := len(w.sections)
		w.writeSection(s)
		w.writeSections(next)
	}
}

func (w *apiWriter) writeSection(s section) {
	fmt.Fprintf(&w.page, "\n### %s\n\n%s", s.title, tableHead("Field", "Type", "Required", "Description", "Limits"))
	var rules []string
	for _, rule := range s.object.XValidations {
		rules = append(rules, ruleText(rule.FieldPath, rule.Message))
	}
	for _, name := range slices.Sorted(maps.Keys(s.object.Properties)) {
		field := s.object.Properties[name]
		required := ""
		if slices.Contains(s.object.Required, name) {
			required = "yes"
		}
		w.page.WriteString(row(code(name), w.typeOf(s.title+"."+name, field), required, prose(field.Description), strings.Join(limits(field), "; ")))
		if len(field.Properties) == 0 {
			for _, rule := range field.XValidations {
				rules = append(rules, ruleText(name+rule.FieldPath, rule.Message))
			}
		}
	}
	if len(rules) > 0 {
		fmt.Fprintf(&w.page, "\nRules, by the message that refuses a breach:\n\n- %s\n", strings.Join(rules, "\n- "))
	}
}

func ruleText(path, message string) string {
	if path == "" {
		return prose(message)
	}
	return code(strings.TrimPrefix(path, ".")) + ": " + prose(message)
}

func (w *apiWriter) typeOf(title string, field schema) string {
	switch {
	case strings.HasSuffix(title, " status.conditions"):
		return "list of [conditions](status.md#conditions)"
	case field.Items != nil:
		return "list of " + w.typeOf(title, *field.Items.Schema)
	case field.AdditionalProperties != nil:
		return "map to " + w.typeOf(title, *field.AdditionalProperties.Schema)
	case len(field.Properties) > 0:
		return w.sectionFor(title, field).link("object")
	case len(field.Enum) > 0:
		values := make([]string, len(field.Enum))
		for i, value := range field.Enum {
			values[i] = code(strings.Trim(string(value.Raw), `"`))
		}
		return strings.Join(values, ", ")
	}
	return field.Type
}
