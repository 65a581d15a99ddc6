package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxkiln/voxkiln/client"
	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/project"
	"github.com/voxkiln/voxkiln/internal/project/push"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A pushing is the command push, with its flags.
type pushing struct {
	*output
	push           push.Push
	project        *project.Project
	dryRun, noWait bool
	worst          int
}

func pushCommand(out *output) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "push [FOLDER|FILE]",
		Short: "Upload what has changed in a project to the service",
		Long: "Push reads " + project.FileName + ", and uploads each asset whose source or recipe differs from the service's.\n" +
			"A source that the service has is not sent again. It exits with 1 if an asset fails, or is behind the service's.",
		Example: "  voxkiln push --dry-run\n  voxkiln push --id-prefix forest/",
		Args:    cobra.MaximumNArgs(1),

		Annotations: map[string]string{takesProject: "true"},
	}
	p := &pushing{output: out}
	flags := cmd.Flags()
	flags.StringVar(&p.push.Prefix, "id-prefix", "", "start every id with `TEXT`")
	flags.BoolVar(&p.push.Force, "force", false, "replace later versions too, and remove tags that the project does not give")
	flags.BoolVar(&p.dryRun, "dry-run", false, "list what would be pushed, and change nothing")
	flags.BoolVar(&p.noWait, "no-wait", false, "end once every bake is queued")
	fromEnvironment(flags, "id-prefix")
	return remote(cmd, func(ctx context.Context, c *client.Client, args []string) error {
		file, err := projectFile(args)
		if err != nil {
			return err
		}
		if p.project, err = project.Load(file); err != nil {
			return err
		}
		p.push.Client = c
		p.push.Address = flags.Lookup("server").Value.String()
		p.push.Send = p.sendModel
		p.push.Waiting = func() { out.notef("Waiting for a build of this project to end.") }
		return p.run(ctx)
	})
}

func (p *pushing) run(ctx context.Context) (err error) {
	plan, err := p.project.Plan(ctx)
	if err != nil {
		return err
	}
	p.planNotes(p.project, plan.Notes, len(plan.Assets))
	if p.push.Service, err = p.push.Client.Service(ctx); err != nil {
		return err
	}
	if err := p.checkToken(plan); err != nil {
		return err
	}
	assets, err := p.push.Compare(ctx, p.project, plan)
	if err != nil {
		return err
	}
	p.noteProfiles(assets)
	if !p.dryRun {
		defer func() { err = worse(err, p.push.Save()) }()
	}
	// All are queued before any is awaited, so that a cluster bakes them together.
	var baking []*push.Asset
	for _, a := range assets {
		if !p.dryRun {
			if err := p.push.Start(ctx, a); err != nil {
				return err
			}
		}
		if a.State == push.Queued && !p.dryRun && !p.noWait {
			baking = append(baking, a)
		} else if err := p.report(a); err != nil {
			return err
		}
	}
	if err := p.await(ctx, baking); err != nil {
		return err
	}
	p.summarise(assets)
	return exitWith(p.worst)
}

// checkToken says once what the service would say of every asset.
func (p *pushing) checkToken(plan *project.Plan) error {
	service := p.push.Service
	if service.Role == "read" && !p.dryRun {
		return usagef("the token has the read role: push with one that may write")
	}
	allowed := func(a *project.Asset) bool { return catalog.Scope(service.Prefixes).Has(p.push.Prefix + a.ID) }
	if len(plan.Assets) > 0 && !slices.ContainsFunc(plan.Assets, allowed) {
		return usagef("the token may use only ids that start with one of %q, and the project has none: give --id-prefix %q",
			service.Prefixes, service.Prefixes[0])
	}
	return nil
}

func (p *pushing) noteProfiles(assets []*push.Asset) {
	noted := map[string]bool{"": true}
	for _, a := range assets {
		if !noted[a.OtherProfile] {
			p.notef("The service's profile %q is not the project's, so assets such as %s may differ from a build's: "+
				"define it under profiles, as you want it.", a.OtherProfile, plain(a.ID))
		}
		noted[a.OtherProfile] = true
	}
}

func (p *pushing) sendModel(ctx context.Context, a *project.Asset, header *voxkilnv1.SourceHeader) (*voxkilnv1.Job, error) {
	model := input{filepath.Join(p.project.Sources, a.Path), p.project.Sources}
	return withUpload(ctx, model, header, a.Recipe, func(source pipeline.Source) (*voxkilnv1.Job, error) {
		return p.send(ctx, p.push.Client, header, io.NewSectionReader(source.Data, 0, source.Size))
	})
}

func (p *pushing) await(ctx context.Context, baking []*push.Asset) error {
	if len(baking) == 0 {
		return nil
	}
	bar := p.startProgress("push")
	defer bar.finish()
	for i, a := range baking {
		bar.update(fmt.Sprintf("%d of %d", i, len(baking)), float64(i)/float64(len(baking)))
		err := p.push.Await(ctx, a)
		bar.wipe()
		if err != nil {
			p.notef("The bakes that are queued go on, and the next push waits for them.")
			return err
		}
		if err := p.report(a); err != nil {
			return err
		}
	}
	return nil
}

// A pushLine is an asset, as push --json prints it.
type pushLine struct {
	buildLine
	Job  string `json:"job,omitempty"`
	Sent bool   `json:"sent"`
}

func (p *pushing) report(a *push.Asset) error {
	if a.State == push.Failed || a.State == push.Behind {
		code := p.failedModel(p.project, a.Path, a.Err)
		if _, failure := errors.AsType[*voxkilnv1.Failure](a.Err); !failure && (a.State == push.Behind || code == exitUsage) {
			code = exitRefused
		}
		p.worst = max(p.worst, code)
	}
	over := ""
	if a.Replaces != "" {
		over = ", over " + plain(a.Replaces)
	}
	switch {
	case p.json:
		return p.printJSON(pushLine{assetLine(a.ID, a.Path, string(a.State), a.Manifest, a.Err), a.Job.GetId(), a.Sent})
	case a.State == push.Failed || a.State == push.Behind || a.State == push.Unchanged:
	case a.State == push.Published:
		line := fmt.Sprintf("%s: published as revision %d%s", plain(a.ID), a.Manifest.Revision, over)
		p.bakedAsset(p.project, a.Path, line, a.Manifest)
	case a.State == push.Queued:
		p.printf("%s: queued as job %s%s\n", plain(a.ID), plain(a.Job.Id), over)
	default:
		p.printf("%s: %s%s\n", plain(a.ID), a.State, over)
	}
	return nil
}

func (p *pushing) summarise(assets []*push.Asset) {
	if p.json {
		return
	}
	counts := map[push.State]int{}
	sent := 0
	for _, a := range assets {
		counts[a.State]++
		if a.Sent {
			sent++
		}
	}
	var words []string
	for _, state := range []push.State{
		push.New, push.Changed, push.Mistagged, push.Published, push.Queued, push.Retagged, push.Unchanged, push.Behind, push.Failed,
	} {
		if counts[state] > 0 || state == push.Unchanged {
			words = append(words, figures.Count(counts[state])+" "+string(state))
		}
	}
	if p.dryRun {
		p.printf("Compared with %s: %s. Nothing was pushed.\n", plain(p.push.Address), strings.Join(words, ", "))
		return
	}
	p.printf("Pushed to %s: %s; %s sent.\n", plain(p.push.Address), strings.Join(words, ", "), figures.Several(sent, "source"))
}
