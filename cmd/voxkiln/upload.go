package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

func uploadCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "upload FILE...",
		Short: "Send models to the service, and wait for their bakes",
		Long: "Upload sends models to the service, and waits for their bakes.\n" +
			"A new version of an asset inherits the settings and tags that it does not give. --reset starts afresh.",
		Example: "  voxkiln upload chair.glb\n  voxkiln upload main.glb --id 'Game: Main Building' --profile hero",
		Args:    cobra.MinimumNArgs(1),
	}
	flags := cmd.Flags()
	settings := addRecipeFlags(flags)
	id := flags.String("id", "", "the asset's `ID` (default: the file's name without its extension)")
	tags := flags.StringArray("tag", nil, "a `TAG` to store with the asset; give it again for more")
	reset := flags.Bool("reset", false, resetHelp)
	root := addRootFlag(flags)
	noWait := flags.Bool("no-wait", false, "print each job's id once it is queued")
	key := flags.String("idempotency-key", "", "any `TEXT`; the same upload with it again gives the same jobs")
	expected := flags.Uint32("expect-revision", 0, "fail unless this replaces revision `N`, or with 0 unless the asset is new")
	return remote(cmd, func(ctx context.Context, c *client.Client, paths []string) error {
		recipe, err := settings.laidOver(!*reset)
		if err != nil {
			return err
		}
		if !flags.Changed("expect-revision") {
			expected = nil
		} else if *expected > 0 && len(paths) > 1 {
			return usagef("--expect-revision names one asset's revision, but there are %d files: upload them one at a time", len(paths))
		}
		ids, err := assetIDs(paths)
		if flags.Changed("id") {
			ids = []string{*id}
			if len(paths) > 1 {
				return usagef("--id names one asset, but there are %d files: upload them one at a time", len(paths))
			}
		}
		if err != nil {
			return err
		}
		// All are queued before any is awaited, so that a cluster bakes them together.
		jobs := make([]*voxkilnv1.Job, len(paths))
		sending := out.eachInput(paths, func(i int) (err error) {
			header := &voxkilnv1.SourceHeader{Asset: ids[i], Recipe: recipe, Tags: *tags, Reset_: *reset, ExpectedRevision: expected}
			if *key != "" {
				header.IdempotencyKey = fmt.Sprintf("%x", sha256.Sum256([]byte(*key+"\n"+ids[i])))
			}
			jobs[i], err = uploadFile(ctx, out, c, input{paths[i], *root}, header)
			out.noteInherited(jobs[i])
			if status.Code(err) == codes.Aborted {
				return refusedf("%w", err)
			}
			if err != nil || !*noWait {
				return err
			}
			if out.json {
				return out.printJSON(jobs[i])
			}
			out.printf("%s: queued as job %s\n", plain(ids[i]), plain(jobs[i].GetId()))
			return nil
		})
		return worse(sending, out.eachInput(paths, func(i int) error {
			if jobs[i] == nil || *noWait {
				return nil
			}
			return out.follow(ctx, c, jobs[i].GetId(), ids[i])
		}))
	})
}

func uploadFile(ctx context.Context, out *output, c *client.Client, in input, header *voxkilnv1.SourceHeader) (*voxkilnv1.Job, error) {
	if err := voxkilnv1.CheckAssetID(header.Asset); err != nil {
		return nil, usagef("%w", err)
	}
	return withUpload(ctx, in, header, namedFiles(ctx, c, header), func(source pipeline.Source) (*voxkilnv1.Job, error) {
		return out.send(ctx, c, header, io.NewSectionReader(source.Data, 0, source.Size))
	})
}

// withUpload completes a header, and calls use with a model, packed with its side files and those that named names, if it has any.
func withUpload(
	ctx context.Context, in input, header *voxkilnv1.SourceHeader, named *voxkilnv1.Recipe,
	use func(pipeline.Source) (*voxkilnv1.Job, error),
) (*voxkilnv1.Job, error) {
	send := func(source pipeline.Source) (*voxkilnv1.Job, error) {
		if source.Size > math.MaxUint32 {
			return nil, fault.Limit("the size of the source in bytes", source.Size, math.MaxUint32, "split the model")
		}
		header.Filename = strings.ToValidUTF8(source.Name, "\uFFFD")
		header.SizeBytes = new(uint32(source.Size))
		return use(source)
	}
	return withSource(in, pipeline.UploadLimits(), func(source pipeline.Source) (*voxkilnv1.Job, error) {
		pack, err := pipeline.Bundle(ctx, source, named, pipeline.UploadLimits())
		if err != nil {
			return nil, err
		} else if pack == nil {
			return send(source)
		}
		return withPacked(source.Name, pack, send)
	})
}

func (o *output) send(
	ctx context.Context, c *client.Client, header *voxkilnv1.SourceHeader, body *io.SectionReader,
) (*voxkilnv1.Job, error) {
	bar := o.startProgress(header.Asset)
	defer bar.finish()
	return c.Submit(ctx, header, body, func(sent int64) { bar.update("upload", float64(sent)/float64(max(1, header.GetSizeBytes()))) })
}
