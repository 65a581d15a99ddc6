package source

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/format/formats"
	"github.com/voxkiln/voxkiln/internal/format/vox"
	"github.com/voxkiln/voxkiln/internal/recipe"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/voxelize"
)

func decodeVoxels(f *formats.Format, file *io.SectionReader, limits recipe.Limits) (*vox.Scene, error) {
	data, err := format.ReadAll(file)
	if err != nil {
		return nil, err
	}
	s, err := f.ReadVoxels(data, limits)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(s.Objects, func(o *vox.Object) bool { return !o.Hidden }) {
		return nil, fault.New(voxkilnv1.ReasonEmptyResult, "save it from MagicaVoxel with a model shown", "the file shows no voxels")
	}
	return s, nil
}

func checkSpan(s *vox.Scene) error {
	for frame := range s.Objects[0].Frames {
		size := vox.Bounds(s.Shown(frame)).Size()
		if longest := max(size.X, size.Y, size.Z); longest > voxelize.MaxSide {
			return fault.Limit("the longest side in voxels", int64(longest), voxelize.MaxSide, "split the scene")
		}
	}
	return nil
}

func (r *reader) readVoxels(f *formats.Format, in format.Input) (*vox.Scene, error) {
	s, err := decodeVoxels(f, io.NewSectionReader(in.Data, 0, in.Size), r.limits)
	if err != nil {
		return nil, err
	}
	// Parts are each resampled on their own, so only then may they lie further apart.
	if !recipe.AsksForParts(r.settings) && !s.HasParts() {
		if err := checkSpan(s); err != nil {
			return nil, err
		}
	}
	for _, o := range s.Objects {
		if o.Hidden {
			r.findings.Add(fault.HiddenRemoved, "%s is hidden in the source, so it is no part of the asset", fault.Called("object", o.Name))
		}
	}
	if frames := len(s.Objects[0].Frames); frames > 1 {
		r.findings.Add(fault.FirstFrame, "%s has all %d frames of the animation, and the other files show the first",
			recipe.VoxelsFile, frames)
	}
	return s, nil
}

// readPartFiles makes a part of each file, where that file has it, and pivoted on its origin.
func (r *reader) readPartFiles(assets *format.Assets, names []string) (*vox.Scene, error) {
	const brickBytes = 100
	s, left := &vox.Scene{}, assets.Limits
	var grids []*voxelize.Grid
	for _, name := range names {
		g, err := r.readPartFile(assets, name, left)
		if err != nil {
			return nil, fault.Within(err, "%q", name)
		}
		stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
		s.Objects = append(s.Objects, &vox.Object{Name: stem, Frames: []*voxelize.Grid{g}})
		grids = append(grids, g)
		left.Voxels -= int64(g.Count())
		left.DecodedBytes -= int64(g.Count() + brickBytes*g.Bricks())
	}
	s.Palette = voxelize.SharePalette(255, grids...)
	return s, nil
}

func (r *reader) readPartFile(assets *format.Assets, name string, limits recipe.Limits) (*voxelize.Grid, error) {
	file, err := assets.Open(name)
	if err != nil {
		return nil, err
	}
	s, err := decodeVoxels(formats.ByName(name), file, limits)
	if err != nil {
		return nil, err
	}
	if err := checkSpan(s); err != nil {
		return nil, err
	}
	if len(s.Objects[0].Frames) > 1 {
		r.findings.Add(fault.FramesDropped, "only the first frame of the part %q was kept; save an animated rig as one file", name)
	}
	if slices.ContainsFunc(s.Objects, func(o *vox.Object) bool { return o.Hidden }) {
		r.findings.Add(fault.HiddenRemoved, "the hidden objects of %q are no part of the asset", name)
	}
	for _, properties := range s.Materials {
		if kind := properties["_type"]; kind != "" && kind != "_diffuse" {
			r.findings.Add(fault.DataLeftOut,
				"the part %q keeps its colours, but not its materials; save the rig as one file to keep them", name)
		}
	}
	return voxelize.Union(s.Opening()...)
}
