package cli

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/collector/pdata/ptrace"
	"k8s.io/client-go/tools/clientcmd"

	"conseqa.dev/conseqa-operator/internal/draft"
	"conseqa.dev/conseqa-operator/internal/observe"
	"conseqa.dev/conseqa-operator/internal/source/cluster"
	"conseqa.dev/conseqa-operator/internal/source/files"
	"conseqa.dev/conseqa-operator/internal/text"
)

type draftFlags struct {
	kube              kubeFlags
	manifests, traces []string
	allNamespaces     bool
	word              draft.Word
}

func newDraftCommand() *cobra.Command {
	var f draftFlags
	command := &cobra.Command{
		Use:   "draft [WORKLOAD [--recipe NAME --key FIELD]]",
		Short: "Write declarations for the topics and consumers that have none",
		Long: `Find topics and consumers in the cluster, in manifests or in spans, and print
declarations for those that have none. A draft states no fact: each is a commented
question. With --recipe, one workload gets that recipe's facts, on your word.

Exit 0: written, or there was nothing to draft. 2: the input was refused.`,
		Example: `  conseqa-operator draft -n shop > topology.yaml
  helm template . | conseqa-operator draft -f - --traces spans.jsonl
  conseqa-operator draft deployment/order-worker --recipe kafka-consumer-group --key order_id`,
		Args: cobra.MaximumNArgs(2),
		RunE: f.run,
	}
	f.kube = addKubeFlags(command)
	addExcludeFlag(command)
	flags := command.Flags()
	flags.StringArrayVarP(&f.manifests, "filename", "f", nil, "Read this file or folder, or - for standard input, and no cluster. May be repeated")
	flags.StringArrayVar(&f.traces, "traces", nil, "Read spans from this file, or - for standard input. May be repeated")
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "Read every namespace of the cluster")
	flags.StringVar(&f.word.Recipe, "recipe", "", "Give the workload the facts of this recipe, such as kafka-consumer-group")
	flags.StringSliceVar(&f.word.Key, "key", nil, "With --recipe: the field whose messages must be kept apart, or several with commas")
	flags.StringVar(&f.word.Topic, "topic", "", "With --recipe: the topic or queue, if the workload shows none or several")
	flags.StringVar(&f.word.MessageID, "message-id", "", "With --recipe: the field that identifies a message. Default: event_id")
	command.MarkFlagsRequiredTogether("recipe", "key")
	_ = command.RegisterFlagCompletionFunc("recipe", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		names, _ := draft.RecipeNames()
		return names, cobra.ShellCompDirectiveNoFileComp
	})
	return command
}

func (f *draftFlags) check(command *cobra.Command, args []string) (err error) {
	if len(args) > 0 {
		if f.word.Target, err = draft.ParseTarget(args); err != nil {
			return err
		}
	}
	switch hasRecipe := command.Flags().Changed("recipe"); {
	case slices.Contains(f.manifests, files.Stdin) && slices.Contains(f.traces, files.Stdin):
		return errors.New("standard input can hold the manifests or the spans, not both")
	case !hasRecipe && f.word.Topic+f.word.MessageID != "":
		return errors.New("--topic and --message-id go with --recipe")
	case hasRecipe && len(args) == 0:
		return errors.New("--recipe is for one workload: name it, as in deployment/order-worker")
	case hasRecipe:
		return f.word.Check()
	}
	return nil
}

func (f *draftFlags) run(command *cobra.Command, args []string) error {
	if err := f.check(command, args); err != nil {
		return err
	}
	fromCluster := f.readsCluster(args)
	namespace, err := f.kube.namespace(fromCluster)
	if err != nil {
		return err
	}
	oneNamespace := fromCluster && !f.allNamespaces
	input, err := f.read(command, namespace, fromCluster)
	if err != nil {
		return err
	}
	input.Namespace = namespace
	if input.Surveyed, err = f.survey(command); err != nil {
		return err
	}
	f.word.Target.Namespace = f.kube.chosenNamespace()
	if oneNamespace {
		input.Surveyed = slices.DeleteFunc(input.Surveyed, func(seen observe.Boundary) bool { return cmp.Or(seen.Ref.Namespace, namespace) != namespace })
		f.word.Target.Namespace = namespace
	}
	implied := ""
	if !fromCluster && f.kube.chosenNamespace() == "" && !input.Names(namespace) {
		implied = namespace
	}
	return f.print(command, draft.Find(input), implied)
}

// readsCluster is true with no other source. Beside spans it takes a flag that asks for the cluster, as -n does if there is one.
func (f *draftFlags) readsCluster(args []string) bool {
	switch {
	case f.manifests != nil:
		return false
	case f.traces == nil || f.allNamespaces || f.kube.choosesCluster() || len(args) > 0:
		return true
	case f.kube.chosenNamespace() == "":
		return false
	}
	_, err := f.kube.kubectl.ToRESTConfig()
	return !clientcmd.IsEmptyConfig(err)
}

func (f *draftFlags) read(command *cobra.Command, namespace string, fromCluster bool) (*draft.Input, error) {
	if f.manifests != nil {
		given, err := loadInput(command, f.manifests, namespace)
		if err != nil {
			return nil, err
		}
		if len(given.Manifests) == 0 {
			return nil, emptyInput(given, errors.New("the input holds no Kubernetes object"))
		}
		return draft.FromFiles(given)
	}
	if !fromCluster {
		return &draft.Input{}, nil
	}
	config, err := f.kube.restConfig()
	if err != nil {
		return nil, err
	}
	if f.allNamespaces {
		namespace = cluster.Everywhere
	}
	input, notServed, err := draft.FromCluster(command.Context(), config, []string{namespace}, nil)
	if notServed != nil {
		command.PrintErrf("Passed over %s of other projects that the cluster does not serve.\n", text.Count(len(notServed), "kind"))
	}
	return input, err
}

func (f *draftFlags) survey(command *cobra.Command) ([]observe.Boundary, error) {
	if f.traces == nil {
		return nil, nil
	}
	engine := observe.New(observe.Options{Survey: true})
	for _, path := range f.traces {
		if err := readSpans(path, command.InOrStdin(), func(traces ptrace.Traces) { engine.Add(traces, time.Now()) }); err != nil {
			return nil, err
		}
	}
	return engine.Result().Boundaries, nil
}

func (f *draftFlags) print(command *cobra.Command, findings *draft.Findings, impliedNamespace string) error {
	declarations, err := f.write(findings, impliedNamespace)
	for _, warning := range findings.Warnings {
		command.PrintErrln("warning:", warning)
	}
	if err != nil {
		return err
	}
	if _, err := command.OutOrStdout().Write(declarations); err != nil {
		return failure{err}
	}
	if f.word.Recipe == "" {
		found, drafted := len(findings.Consumers), len(findings.Undeclared())
		command.PrintErrf("Found %s: %d drafted, %d declared already.\n", text.Count(found, "consumer"), drafted, found-drafted)
	}
	if unclear := findings.Unclear(); unclear != nil && f.word.Target.Name == "" {
		command.PrintErrln("These can reach a broker, and name no group. If one consumes, --traces shows it, or --recipe declares it:")
		for _, ref := range unclear {
			command.PrintErrln(" ", ref)
		}
	}
	return nil
}

func (f *draftFlags) write(findings *draft.Findings, impliedNamespace string) ([]byte, error) {
	if f.word.Recipe != "" {
		return findings.Complete(f.word, impliedNamespace)
	}
	if f.word.Target.Name != "" {
		if err := findings.Narrow(f.word.Target); err != nil {
			return nil, err
		}
	}
	return findings.Write(impliedNamespace)
}
