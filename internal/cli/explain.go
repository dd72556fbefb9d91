package cli

import (
	"bufio"

	"github.com/spf13/cobra"

	"conseqa.dev/conseqa-operator/internal/explain"
)

func newExplainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain KIND/NAME",
		Short: "Show why a requirement holds, or a run that breaks it and the fix",
		Long: `For a Subscription or Router, show each proof as a tree; or its obstacles, a
counterexample and the smallest fix. For a Topic or ExecutionPool, show who
relies on which of its facts. The verdict is worked out from the specs.`,
		Example: "  conseqa-operator explain cqsub/reserve-stock -n shop\n  conseqa-operator explain cqpool/order-workers -f manifests/",
		Args:    cobra.RangeArgs(1, 2),
	}
	subject := addSubjectFlags(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		verifier, ref, err := subject.focus(command, args)
		if err != nil {
			return err
		}
		out := bufio.NewWriter(command.OutOrStdout())
		explain.Write(out, verifier, ref)
		return out.Flush()
	}
	return command
}
