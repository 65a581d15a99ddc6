package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/geom/retarget"
	"github.com/voxkiln/voxkiln/internal/scene"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// joinClips adds to a model the clips of the files that the recipe names.
func (r *reader) joinClips(ctx context.Context, m *Model, in format.Input) error {
	if m.Scene == nil {
		return clipsForVoxels()
	}
	files, err := findClipFiles(in, r.settings.GetClips(), &r.findings)
	if err != nil {
		return err
	}
	t := &tally{limits: in.Limits}
	if err := t.add(m.Scene, m.Cost); err != nil {
		return err
	}
	taken := map[string]int{}
	for _, clip := range m.Scene.Clips {
		taken[clip.Name] = 1
	}
	own := len(m.Scene.Clips)
	for _, file := range files {
		clips, err := r.clipsOf(ctx, t, m.Scene, in, file, taken)
		if err != nil {
			return fault.Within(err, "the clip file %q", file)
		}
		m.Scene.Clips = append(m.Scene.Clips, clips...)
	}
	m.Cost.FileBytes = t.bytes
	m.Cost.GPUBytes += int64((&scene.Scene{Clips: m.Scene.Clips[own:]}).ClipBytes())
	return nil
}

func clipsForVoxels() error {
	f := fault.New(voxkilnv1.ReasonEmptyResult, "remove clips from the recipe", "clips join the joints of a mesh, and the source is voxels")
	return fault.WithFixes(f, fault.Clear("clips"))
}

// clipsOf returns a file's clips as they drive the model, under names that are not yet taken.
func (r *reader) clipsOf(
	ctx context.Context, t *tally, model *scene.Scene, in format.Input, file string, taken map[string]int,
) ([]*scene.Clip, error) {
	donor, findings, err := t.read(ctx, in, file)
	if err != nil {
		return nil, err
	}
	if len(donor.Clips) == 0 {
		return nil, noClip()
	}
	for _, f := range findings {
		f.Message = fmt.Sprintf("%.300q: %s", file, f.Message)
	}
	r.findings.Take(findings)
	left := t.limits.MostDecoded(t.bytes) - t.decoded
	joined, err := retarget.Clips(ctx, model, donor, left)
	if err != nil && !errors.Is(err, retarget.ErrTooLarge) {
		return nil, err
	}
	t.decoded += joined.Bytes
	if err := t.check(); err != nil {
		return nil, err
	}
	if len(joined.Clips) == 0 {
		return nil, fault.New(voxkilnv1.ReasonEmptyResult,
			"export the motion from the model's own skeleton, or give the joints the same names",
			"none of its joints has a name that the model has: it has %s, and the model has %s", someJoints(donor), someJoints(model))
	}
	var names []string
	for _, clip := range joined.Clips {
		if len(joined.Clips) == 1 || clip.Name == "" {
			clip.Name = motionName(file)
		}
		clip.Name = unique(clip.Name, taken)
		names = append(names, clip.Name)
	}
	r.reportJoined(file, names, joined)
	return joined.Clips, nil
}

func (r *reader) reportJoined(file string, clips []string, joined *retarget.Result) {
	scaled := ""
	if joined.Scale != 1 {
		scaled = fmt.Sprintf(", with its travel scaled by %.3g to the model's size", joined.Scale)
	}
	r.findings.Add(fault.ClipsJoined, "%.300q gave %s%s", file, some(clips), scaled)
	if len(joined.Unmatched) > 0 {
		r.findings.Add(fault.JointsUnmatched, "%.300q animates %s, which the model lacks; that motion was left out",
			file, some(joined.Unmatched))
	}
	if len(joined.Resting) > 0 {
		r.findings.Add(fault.JointsAtRest, "%.300q lacks the model's %s, so its clips leave them at rest", file, some(joined.Resting))
	}
	if joined.Askew {
		r.findings.Add(fault.JointsAskew, "the joints of %.300q have other axes than the model's, and rest in another pose, so limbs may "+
			"twist; export both with the same bone axes, or in the same rest pose", file)
	}
}

// motionName returns a file's name without its ending, and without the "hero@" by which Unity names the model.
func motionName(file string) string {
	stem := strings.ToValidUTF8(strings.TrimSuffix(path.Base(file), path.Ext(file)), "\uFFFD")
	_, motion, _ := strings.Cut(stem, "@")
	return cmp.Or(motion, stem)
}

// unique numbers a name if it is taken, and takes it. taken holds the last number that each name was given.
func unique(name string, taken map[string]int) string {
	free := name
	for taken[free] > 0 {
		taken[name]++
		free = fmt.Sprint(name, "_", taken[name])
	}
	taken[free] = 1
	return free
}

// some quotes the first few names, and counts the rest.
func some(names []string) string {
	const most = 5
	var words []string
	for _, name := range names[:min(len(names), most)] {
		words = append(words, fmt.Sprintf("%.100q", name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(words, ", "), len(names)-most)
	}
	return strings.Join(words, ", ")
}

func someJoints(s *scene.Scene) string {
	joints := s.Joints()
	var names []string
	for _, n := range s.Nodes() {
		if n.Name != "" && (len(joints) == 0 || joints[n]) {
			names = append(names, n.Name)
		}
	}
	return cmp.Or(some(names), "no named node")
}
