// Command cfnset says what a CloudFormation update will do, and can carry it out.
//
//	cfnset plan before.yaml after.yaml
//
// It is a thin shell over the public API. docs/command.md is its manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe/awsview"
	"github.com/cfnset/cfnset/execute/aws"
)

func main() {
	delayCollection()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // the first Ctrl-C stops cleanly, and the second at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// delayCollection lets the heap reach about 24 MB before the first collection, so that most runs never have one.
func delayCollection() {
	usual := debug.SetGCPercent(600)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// errChanges ends a successful run with the exit code 2.
var errChanges = errors.New("there are changes")

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{terminal: newTerminal(stdin, stdout, stderr)}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(a.stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if a.stdout.err != nil && (err == nil || errors.Is(err, errChanges)) {
		err = a.stdout.err
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errChanges):
		return 2
	default:
		fmt.Fprintln(stderr, "Error:", template.Explain(err))
		return 1
	}
}

// app is one run of the command.
type app struct {
	*terminal
	flags

	key     state.Sealer
	aws     *aws.Account    // once connected
	request awsview.Options // what planning was given, for when it fails and AWS's view has no plan to read
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "cfnset",
		Short: "Say what a CloudFormation update will do, and why, with no AWS account",
		Example: `  cfnset plan before.yaml after.yaml
  cfnset plan --base main template.yaml --fail-on data-loss
  cfnset apply --state .state template.yaml`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return a.loadSettings(cmd) },
	}
	root.AddCommand(
		a.planCommand(), a.diffCommand(), a.validateCommand(), a.expandCommand(),
		a.applyCommand(), a.destroyCommand(), a.rollbackCommand(), a.showCommand(), a.eventsCommand(),
		a.driftCommand(), a.deploymentCommand(), a.confCommand(),
	)
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
