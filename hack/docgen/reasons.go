package main

import (
	"fmt"
	"strings"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
)

var classEffects = map[v1alpha1.ReasonClass]string{
	v1alpha1.ClassNotAccepted: "The object does not fit those that it names. " +
		"`Accepted` is False, every requirement is `Unproven`, and there are no guarantees.",
	v1alpha1.ClassUnproven: "A fact is missing. The requirement is `Unproven`, unless another obstacle refuses it.",
	v1alpha1.ClassRefused:  "A fact is in the way. The requirement is `Refused`.",
	v1alpha1.ClassNotReady: "`Ready` is False on the object that names the real one. A requirement that needs what is unread is `Unproven`.",
	v1alpha1.ClassAdvisory: "These inform, and never affect `Ready`.",
	v1alpha1.ClassSuccess:  "The reasons of conditions that are True.",
}

func reasonsPage() string {
	var classes []v1alpha1.ReasonClass
	byClass := map[v1alpha1.ReasonClass][]v1alpha1.ReasonInfo{}
	for _, info := range v1alpha1.Catalogue {
		if byClass[info.Class] == nil {
			classes = append(classes, info.Class)
		}
		byClass[info.Class] = append(byClass[info.Class], info)
	}

	var page strings.Builder
	page.WriteString("# Reasons\n\nEvery reason in a [condition or obstacle](status.md), by what it does to a verdict.\n" +
		"An obstacle also names the object and the field to change.\n")
	for _, class := range classes {
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n", class, classEffects[class])
		page.WriteString(tableHead("Reason", "Meaning", "Fix"))
		for _, info := range byClass[class] {
			anchor := fmt.Sprintf(`<a id="%s"></a>`, strings.ToLower(string(info.Name)))
			page.WriteString(row(anchor+code(string(info.Name)), prose(info.Meaning), prose(info.GeneralMend())))
		}
	}
	return page.String()
}
