package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/voxkiln/voxkiln/internal/base/spelling"
	"github.com/voxkiln/voxkiln/internal/project"
)

func newRoot(out *output) *cobra.Command {
	root := &cobra.Command{
		Use:   "voxkiln",
		Short: "Bake game assets to face and byte budgets",
		Long: "voxkiln turns raw models into assets that a game can afford, with a manifest of what each costs.\n\n" +
			"Exit codes: 0 done, 1 the asset was refused, 2 wrong usage, 3 the environment failed.",
		Version:       describeVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&out.json, "json", false, "print results as JSON, one object a line")
	fromEnvironment(root.PersistentFlags(), "json")
	root.AddCommand(
		bakeCommand(out, false), voxelizeCommand(out), resampleCommand(out), validateCommand(out), demoCommand(out), schemaCommand(out),
		initCommand(out), buildCommand(out), pushCommand(out),
		serveCommand(out), workerCommand(out), childCommand(),
		uploadCommand(out), jobsCommand(out), watchCommand(out), assetsCommand(out), manifestCommand(out), fetchCommand(out),
		cancelCommand(out), importCommand(out), reexportCommand(out), batchesCommand(out),
		loadoutCommand(out),
		tagCommand(out), revisionsCommand(out), rollbackCommand(out), deleteCommand(out), gcCommand(out), verifyCommand(out),
		versionCommand(out),
	)
	for _, cmd := range root.Commands() {
		addCompletions(cmd)
	}
	root.SetFlagErrorFunc(suggestFlag)
	return root
}

// suggestFlag adds the nearest of a command's flags to the error about one that it lacks.
func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	if line := asSetting(unknown.GetSpecifiedName(), ""); line != "" && cmd.Annotations[takesProject] != "" {
		return fmt.Errorf("%w: it is a setting, so write %q in a recipe of %s, or in a model's sidecar", err, line, project.FileName)
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	if nearest := spelling.Nearest(unknown.GetSpecifiedName(), names); nearest != "" {
		return fmt.Errorf("%w: did you mean --%s", err, nearest)
	}
	return err
}

// run executes one command line and returns its exit code.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	out := &output{stdout: stdout, stderr: stderr}
	root := newRoot(out)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletionCommand(root)

	// Whatever fails before a command's own code starts is wrong usage.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		for _, check := range []func() error{
			func() error { return readEnvironment(cmd.Flags()) }, cmd.ValidateRequiredFlags, cmd.ValidateFlagGroups,
		} {
			if err := check(); err != nil {
				return err
			}
		}
		started = true
		return nil
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitDone
	}
	if !started {
		plainer := strings.NewReplacer(
			`required flag(s) "output" not set`, "give -o DIR, the folder to write into",
			" Did you mean this?", ": did you mean",
		)
		err = usagef("%s; see '%s --help'", plainer.Replace(strings.Join(strings.Fields(err.Error()), " ")), cmd.CommandPath())
	}
	return out.fail("", err)
}

const variableKey = "variable"

// fromEnvironment lets each named flag take its value from a VOXKILN_* variable:
// --no-worker from VOXKILN_NO_WORKER. The command line wins.
func fromEnvironment(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		flag := flags.Lookup(name)
		variable := "VOXKILN_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		flag.Usage += " [$" + variable + "]"
		_ = flags.SetAnnotation(name, variableKey, []string{variable}) // fails only for an unknown flag
	}
}

func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		for _, variable := range flag.Annotations[variableKey] {
			value := os.Getenv(variable)
			if value == "" || flag.Changed || err != nil {
				continue
			}
			err = flags.Set(flag.Name, value)
			if err != nil {
				err = fmt.Errorf("%s: %w", variable, err)
			}
		}
	})
	return err
}
