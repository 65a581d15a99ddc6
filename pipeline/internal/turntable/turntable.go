// Package turntable draws a source and its results, from all the way round or through a clip, for the studio to compare.
package turntable

import (
	"cmp"
	"context"
	"image"
	"runtime"
	"slices"

	"github.com/voxkiln/voxkiln/internal/base/parallel"
	"github.com/voxkiln/voxkiln/internal/imaging/png"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/pipeline/internal/artifact"
	"github.com/voxkiln/voxkiln/pipeline/internal/progress"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A frame has this many pixels a side, or closeSide if it is of a window.
const side, closeSide = 432, 960

// A Request is what views are drawn from.
type Request struct {
	// Source is prepared, and its nodes have their addresses. A view of an image needs none.
	Source   *scene.Scene
	Manifest *voxkilnv1.Manifest
	// Files holds those of recipe.ViewedFiles, by name.
	Files map[string][]byte
	// Shot is resolved.
	Shot   *voxkilnv1.Shot
	Limits recipe.Limits
	Images *shade.Images
}

// A Strip is one view, as a PNG.
type Strip struct {
	*voxkilnv1.View
	Data []byte
}

// A sheet is a view that is being drawn.
type sheet struct {
	*voxkilnv1.View
	picture *image.NRGBA
}

func newSheet(name string, frames, side int) *sheet {
	rows := (frames + recipe.Turns - 1) / recipe.Turns
	return &sheet{
		View:    &voxkilnv1.View{Name: name, Frames: uint32(frames), Side: uint32(side)},
		picture: image.NewNRGBA(image.Rect(0, 0, min(frames, recipe.Turns)*side, rows*side)),
	}
}

// corner returns the top left of a frame.
func (s *sheet) corner(frame int) image.Point {
	return image.Pt(frame%recipe.Turns, frame/recipe.Turns).Mul(int(s.Side))
}

// Draw returns the views of a shot. All share one camera.
func Draw(ctx context.Context, r Request, stage progress.Stage) ([]Strip, error) {
	var sheets []*sheet
	var err error
	if recipe.ShowsImage(r.Shot) {
		sheets, err = r.drawImage(ctx)
	} else {
		sheets, err = r.drawModels(ctx, stage)
	}
	strips := make([]Strip, len(sheets))
	parallel.Each(len(sheets), func(i int) {
		s, data := sheets[i], png.Encode(sheets[i].picture)
		s.Sha256 = artifact.Hash(data)
		s.SizeBytes = uint32(len(data))
		strips[i] = Strip{s.View, data}
	})
	return strips, cmp.Or(err, ctx.Err())
}

// Memory returns about the most bytes that the pictures of a shot take, with their files and the frames that they are drawn in.
func Memory(shot *voxkilnv1.Shot) int64 {
	const perPixel, perSample = 6, 16
	frames, pixels := recipe.Turns, side*side
	switch {
	case shot.Play:
		frames = mostFrames
	case shot.Window != nil:
		frames, pixels = 1, closeSide*closeSide
	}
	return int64(pixels * (perPixel*frames*len(shot.Views) + perSample*render.Samples*render.Samples*min(frames, mostAtOnce)))
}

// A shoot draws the frames of a shot of models.
type shoot struct {
	Request
	subjects *subjects
	plan     *plan
	sheets   []*sheet
	side     int
	// hottest is the gap that shows red, as a percentage of the source's diagonal.
	hottest float64
}

func (r Request) drawModels(ctx context.Context, stage progress.Stage) ([]*sheet, error) {
	subjects, err := r.subjects(ctx)
	if err != nil {
		return nil, err
	}
	plan, err := r.plan(ctx, subjects)
	if err != nil {
		return nil, err
	}
	s := &shoot{Request: r, subjects: subjects, plan: plan, side: side, hottest: heatScale(r.quality())}
	if r.Shot.Window != nil {
		s.side = closeSide
	}
	for _, name := range r.Shot.Views {
		sheet := newSheet(name, len(plan.frames), s.side)
		s.describe(sheet.View)
		s.sheets = append(s.sheets, sheet)
	}
	// Only this goroutine may report progress, so the frames are drawn a few at a time.
	frames, errs := make([]*render.Frame, runtime.GOMAXPROCS(0)), make([]error, len(plan.frames))
	frames = frames[:min(len(frames), mostAtOnce)]
	for first := 0; first < len(plan.frames); first += len(frames) {
		stage.Advance(float64(first) / float64(len(plan.frames)))
		parallel.Each(min(len(frames), len(plan.frames)-first), func(i int) {
			if frames[i] == nil {
				frames[i] = s.newFrame()
			}
			errs[first+i] = s.drawFrame(ctx, frames[i], first+i)
		})
		if err := cmp.Or(errs...); err != nil {
			return nil, err
		}
	}
	return s.sheets, nil
}

// mostAtOnce bounds the frames, and so the posed copies of the source, that are in memory.
const mostAtOnce = 4

func (s *shoot) newFrame() *render.Frame {
	if s.Shot.Cut != nil {
		return render.NewInspection(render.Samples * s.side)
	}
	return render.NewFrame(render.Samples * s.side)
}

// drawFrame draws each subject once, and paints all its views from that.
func (s *shoot) drawFrame(ctx context.Context, f *render.Frame, number int) error {
	frame := s.plan.frames[number]
	cast, err := frame.cast()
	if err != nil {
		return err
	}
	for role, model := range cast {
		sheets := slices.DeleteFunc(slices.Clone(s.sheets), func(one *sheet) bool { return roleOf[one.Name] != role })
		if len(sheets) == 0 || ctx.Err() != nil {
			continue
		}
		if frame.cut != nil {
			f.DrawCut(model, frame.camera, *frame.cut)
		} else {
			f.Draw(model, frame.camera)
		}
		for _, sheet := range sheets {
			paint, corner := s.paintOf(sheet.Name, cast), sheet.corner(number)
			parallel.With(s.side, func() []render.Quad { return make([]render.Quad, s.side) }, func(row []render.Quad, y int) {
				paint(f, y, row)
				render.Develop(sheet.picture, corner.X, corner.Y+y, row)
			})
		}
	}
	return ctx.Err()
}

func (s *shoot) paintOf(view string, c *cast) paint {
	switch view {
	case voxkilnv1.ViewWireframe:
		return byPixel(wireframe)
	case voxkilnv1.ViewError:
		return heat(c[roleSource], float32(s.hottest/100))
	case voxkilnv1.ViewCollision:
		return shapes(c[roleCollision])
	case voxkilnv1.ViewPart:
		return byPixel(clay)
	case voxkilnv1.ViewSourceParts, voxkilnv1.ViewResultParts, voxkilnv1.ViewVoxelsParts:
		return s.subjects.parts.paint(c[roleOf[view]], c[roleSource])
	}
	if s.Shot.Cut != nil {
		return opened
	}
	return (*render.Frame).Shade
}
