package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/voxkiln/voxkiln/internal/project"
	"github.com/voxkiln/voxkiln/internal/project/build"
)

// A building is the command build, with its flags.
type building struct {
	*output
	builder  build.Builder
	reporter reporter
	said     *said
}

func buildCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build [FOLDER|FILE]",
		Short: "Bake what has changed in a project, and check its loadouts",
		Long: "Build reads " + project.FileName + ", from this folder or the nearest above it, and brings its output up to date.\n" +
			"It exits with 1 if an asset or a loadout fails. An asset that fails keeps its last good result.",
		Example: "  voxkiln build\n  voxkiln build --watch\n  voxkiln build --prune",
		Args:    cobra.MaximumNArgs(1),

		Annotations: map[string]string{takesProject: "true"},
	}
	b := &building{output: out}
	flags := cmd.Flags()
	var concurrency countValue
	var memory limitValue
	flags.BoolVar(&b.builder.Prune, "prune", false, "remove what earlier builds wrote for models that the project no longer has")
	watch := flags.Bool("watch", false, "keep running, and build again whenever a file is saved")
	flags.Var(&concurrency, "concurrency", "bake at most `N` models at once (default: one a core)")
	flags.Var(&memory, "memory", "start only as many bakes as fit this `SIZE` (default: 3/4 of the machine's or container's)")
	fromEnvironment(flags, "concurrency", "memory")
	b.reporter.addFlags(flags)
	limits := addLimitFlags(flags)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		b.builder.Concurrency = int(concurrency)
		b.builder.Memory = cmp.Or(int64(memory), machineMemory()/4*3)
		b.builder.Limits = *limits
		b.builder.Waiting = func() { out.notef("Waiting for another build of this project to end.") }
		file, err := projectFile(args)
		if err != nil {
			return err
		}
		if _, err := os.Stat(file); *watch && err == nil {
			return b.watch(cmd.Context(), file)
		}
		p, err := project.Load(file)
		if err != nil {
			return err
		}
		return b.once(cmd.Context(), p)
	}
	return cmd
}

func projectFile(args []string) (string, error) {
	if len(args) == 0 {
		return project.Find(".")
	}
	if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
		return filepath.Join(args[0], project.FileName), nil
	}
	return args[0], nil
}

// once builds the project and prints the outcome. What fails has been printed by the time that it returns an exit code.
func (b *building) once(ctx context.Context, p *project.Project) error {
	if err := b.reporter.prepare(p); err != nil {
		return err
	}
	start := time.Now()
	result, worst, err := b.withProgress(ctx, p)
	if err != nil || b.said.repeats(result) {
		return err
	}
	if err := b.buildResult(p, result, time.Since(start)); err != nil {
		return err
	}
	if err := b.reporter.write(p, result); err != nil {
		return err
	}
	for _, l := range result.Loadouts {
		if !l.Plan.Fits {
			worst = max(worst, exitRefused)
		}
	}
	return exitWith(worst)
}
