package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/voxkiln/voxkiln/internal/base/filename"
	"github.com/voxkiln/voxkiln/internal/base/heap"
	"github.com/voxkiln/voxkiln/internal/outdir"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// addPipelineFlags adds what bake and validate share, and returns the function that reads it.
func addPipelineFlags(flags *pflag.FlagSet, voxelsOnly bool) func() (pipeline.Options, error) {
	settings := addRecipeFlags(flags)
	loadProfiles := addProfilesFlag(flags)
	limits := addLimitFlags(flags)
	return func() (opt pipeline.Options, err error) {
		profiles, err := loadProfiles()
		if err != nil {
			return opt, err
		}
		recipe, err := settings.recipe()
		if err != nil {
			return opt, err
		}
		opt.Limits = *limits
		opt.Recipe, err = profiles.Resolve(recipe)
		if err == nil && voxelsOnly && len(recipe.Outputs) == 0 {
			opt.Recipe.Outputs = slices.DeleteFunc(opt.Recipe.Outputs, func(output string) bool { return output == voxkilnv1.KindMesh })
		}
		return opt, err
	}
}

func bakeCommand(out *output, voxelsOnly bool) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bake INPUT... -o DIR",
		Short: "Bake models to their budgets, on this machine",
		Long: "Bake writes each model's artifacts and manifest.json: one input into DIR, several into DIR/<asset>/.\n" +
			"A model that fails leaves its folder as it was. A file that voxkiln did not write, or that has changed since, needs --force.",
		Example: "  voxkiln bake chair.glb -o baked\n  voxkiln bake art/*.glb -o baked --profile mobile --textures none",
		Args:    cobra.MinimumNArgs(1),
	}
	// Only the help needs the table, so no other command pays for it.
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if !voxelsOnly {
			cmd.Long += "\n\n" + describeProfiles()
		}
		cmd.Root().HelpFunc()(cmd, args)
	})
	target := addOutputFlags(cmd)
	options := addPipelineFlags(cmd.Flags(), voxelsOnly)
	root := addRootFlag(cmd.Flags())
	timed := cmd.Flags().Bool("timings", false, "print how long each stage took, on stderr")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		opt, err := options()
		if err != nil {
			return err
		}
		ids, err := assetIDs(paths)
		if err != nil {
			return err
		}
		folders := []string{""}
		if len(paths) > 1 {
			folders = filename.EscapeAll(ids)
		}
		target.IsSource = sourcesOf(cmd.Context(), paths, *root, opt, target.Force).has
		return out.eachInput(paths, func(i int) error {
			opt.Asset = ids[i]
			if *timed {
				var all timings
				opt.Timed = all.add
				defer all.print(out, ids[i])
			}
			return bakeOne(cmd.Context(), out, input{paths[i], *root}, below(*target, folders[i]), opt)
		})
	}
	return cmd
}

func bakeOne(ctx context.Context, out *output, in input, folder outdir.Folder, opt pipeline.Options) error {
	if err := foreseeConflicts(folder, opt.Recipe); err != nil {
		return err
	}
	start := time.Now()
	bar := out.startProgress(opt.Asset)
	opt.Progress = bar.update
	bake := func(source pipeline.Source) (*pipeline.Result, error) {
		heap.UseHugePages()
		return pipeline.Bake(ctx, source, opt)
	}
	result, err := withSource(in, opt.Limits, bake)
	bar.finish()
	if err != nil {
		return err
	}
	err = out.writeResult(folder, result.Manifest, func(a *voxkilnv1.Artifact) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(result.Files[a.Name])), nil
	})
	if err != nil {
		return err
	}
	if out.json {
		return out.printJSON(result.Manifest)
	}
	out.printf("%s: baked into %s in %.1f s\n", plain(opt.Asset), plain(folder.Path), time.Since(start).Seconds())
	out.summary(result.Manifest)
	return nil
}

// writeResult is Folder.Write, which says so when the folder held another asset.
func (o *output) writeResult(folder outdir.Folder, m *voxkilnv1.Manifest, open func(*voxkilnv1.Artifact) (io.ReadCloser, error)) error {
	earlier := outdir.AssetIn(folder.Path)
	err := folder.Write(m, open)
	if err == nil && earlier != "" && earlier != m.GetAsset() {
		o.notef("%s: this replaces %s in %s; a folder holds one asset", plain(m.GetAsset()), plain(earlier), plain(folder.Path))
	}
	return err
}

func below(folder outdir.Folder, name string) outdir.Folder {
	folder.Path = filepath.Join(folder.Path, name)
	return folder
}

// A folderValue is a path that cannot be empty, as it is when a shell variable is unset.
type folderValue string

func (v *folderValue) String() string { return string(*v) }
func (v *folderValue) Type() string   { return "folder" }

func (v *folderValue) Set(path string) error {
	if path == "" {
		return usagef("name a folder, or . for this one")
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return usagef("it is a file: name a folder")
	} else if err != nil && slices.Contains([]string{".glb", ".gltf", ".vox", ".qb"}, strings.ToLower(filepath.Ext(path))) {
		return usagef("a result is several files: name a folder for them")
	}
	*v = folderValue(path)
	return nil
}

func addOutputFlags(cmd *cobra.Command) *outdir.Folder {
	folder := &outdir.Folder{}
	cmd.Flags().VarP((*folderValue)(&folder.Path), "output", "o", "the `DIR` to write into")
	cmd.Flags().BoolVar(&folder.Force, "force", false, "replace files that voxkiln did not write, or that have changed since")
	_ = cmd.MarkFlagRequired("output") // fails only for an unknown flag
	return folder
}
