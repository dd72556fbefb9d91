package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"conseqa.dev/conseqa-operator/api/v1alpha1"
	"conseqa.dev/conseqa-operator/internal/check/risk"
	"conseqa.dev/conseqa-operator/internal/draft"
	"conseqa.dev/conseqa-operator/internal/source/cluster"
	"conseqa.dev/conseqa-operator/internal/text"
	"conseqa.dev/conseqa-operator/internal/verify"
)

// assessRisk is check --cluster with no path.
func (f *checkFlags) assessRisk(command *cobra.Command, selector labels.Selector) (*risk.Report, error) {
	if faults := validation.IsQualifiedName(f.groupBy); f.groupBy != "" && faults != nil {
		return nil, fmt.Errorf("-L %q is not the key of one label: %s", f.groupBy, strings.Join(faults, "; "))
	}
	namespace, err := f.namespace(true)
	if err != nil {
		return nil, err
	}
	scope := risk.Scope{Namespace: namespace, Selector: selector, GroupBy: f.groupBy}
	if f.allNamespaces {
		scope.Namespace, namespace = "", cluster.Everywhere
	}
	view, err := f.read(command, []string{namespace}, nil)
	if err != nil {
		return nil, err
	}
	verifier, err := view.Verifier(command.Context())
	if err != nil {
		return nil, err
	}
	scope.HidesTopic = view.HidesTopic
	undeclared, err := f.findUndeclared(command, namespace, verifier)
	if err != nil {
		return nil, err
	}
	report := risk.Build(verifier, scope, undeclared)
	if report.Empty() {
		where := cluster.Describe([]string{namespace})
		if !selector.Empty() {
			where += " with the labels " + selector.String()
		}
		command.PrintErrln("warning: there is nothing to report on: no consumer was found in", where)
	}
	return report, nil
}

func (f *checkFlags) findUndeclared(command *cobra.Command, namespace string, verifier *verify.Verifier) (undeclared []risk.Consumer, err error) {
	config, err := f.restConfig()
	if err != nil {
		return nil, err
	}
	// Not nil, or they would be listed again.
	declarations := slices.AppendSeq([]v1alpha1.Object{}, verifier.Objects().All())
	findings, err := draft.InCluster(command.Context(), config, []string{namespace}, declarations)
	if err != nil {
		return nil, err
	}
	for _, warning := range findings.Warnings {
		command.PrintErrln("warning:", warning)
	}
	// Nothing says whose they are, so a report on some labels leaves them out.
	if unclear := findings.Unclear(); unclear != nil && f.selector == "" {
		command.PrintErrf("warning: %s can reach a broker, and may consume undeclared: draft lists each\n", text.List(unclear, v1alpha1.RealRef.String))
	}
	for _, consumer := range findings.Undeclared() {
		clues := consumer.Clues
		if consumer.Topic != "" {
			clues = append(slices.Clip(clues), "it reads "+text.Word(consumer.Topic))
		}
		undeclared = append(undeclared, risk.Consumer{
			Namespace: consumer.Subject.Namespace, Workload: consumer.Subject.Kind + " " + consumer.Subject.Name,
			Sign: text.And(clues), Labels: consumer.Labels(),
		})
	}
	return undeclared, nil
}
