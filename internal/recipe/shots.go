package recipe

import (
	"cmp"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/voxkiln/voxkiln/internal/base/spelling"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// Turns is the number of sides from which a model is drawn.
const Turns = 16

var (
	defaultViews = []string{voxkilnv1.ViewSource, voxkilnv1.ViewResult, voxkilnv1.ViewWireframe, voxkilnv1.ViewVoxels, voxkilnv1.ViewError}
	imageViews   = []string{voxkilnv1.ViewAtlas, voxkilnv1.ViewUVs}
	allViews     = slices.Concat(defaultViews, imageViews, []string{
		voxkilnv1.ViewCollision, voxkilnv1.ViewPart, voxkilnv1.ViewSourceParts, voxkilnv1.ViewResultParts, voxkilnv1.ViewVoxelsParts,
	})
)

// ResolveShot checks a shot, which may be nil, as far as a manifest can tell. It returns a copy that lists
// the views that the asset has, in one order, and none of what they would ignore. So shots that draw the same are equal.
func ResolveShot(m *voxkilnv1.Manifest, given *voxkilnv1.Shot) (*voxkilnv1.Shot, error) {
	shot := proto.CloneOf(cmp.Or(given, &voxkilnv1.Shot{}))
	if err := cmp.Or(checkShot(shot), checkPose(shot), checkSubject(m, shot)); err != nil {
		return nil, err
	}
	asked, files := viewsOf(shot), ViewedFiles(m, shot)
	shot.Views = slices.DeleteFunc(slices.Clone(allViews), func(view string) bool {
		return !slices.Contains(asked, view) || !files.canShow(view)
	})
	switch {
	case len(shot.Views) == 0:
		return nil, Errorf("the asset has nothing that %q would show: ask for other views", asked)
	case ShowsImage(shot):
		return &voxkilnv1.Shot{Views: shot.Views, Level: shot.Level, Image: shot.Image, Window: shot.Window}, nil
	case shot.Play || shot.Window != nil:
		shot.Turn = new(shot.GetTurn())
	}
	if shot.Play {
		shot.Pose.Seconds = 0
	}
	if !Shows(shot, voxkilnv1.ViewPart) {
		shot.Part = 0
	}
	shot.Image = 0
	return shot, nil
}

func viewsOf(shot *voxkilnv1.Shot) []string {
	if len(shot.GetViews()) == 0 {
		return defaultViews
	}
	return shot.Views
}

// Shows reports whether a shot has any of some views.
func Shows(shot *voxkilnv1.Shot, views ...string) bool {
	return slices.ContainsFunc(viewsOf(shot), func(view string) bool { return slices.Contains(views, view) })
}

// ShowsImage reports whether a shot is of one of the result's images, and not of a model.
func ShowsImage(shot *voxkilnv1.Shot) bool { return Shows(shot, imageViews...) }

func checkShot(shot *voxkilnv1.Shot) error {
	for _, view := range shot.Views {
		if !slices.Contains(allViews, view) {
			return Errorf("there is no view %.64q: %s", view, spelling.Suggest(view, allViews))
		} else if ShowsImage(shot) && !slices.Contains(imageViews, view) {
			return Errorf("the view %q is of a model, and cannot go with one of an image: ask for them apart", view)
		}
	}
	const longestName, furthest = 1 << 16, 1e30
	cut, window := shot.Cut, shot.Window
	switch {
	case shot.GetTurn() >= Turns:
		return Errorf("turn is %d: give one from 0 to %d", shot.GetTurn(), Turns-1)
	case len(shot.GetVariant())+len(shot.Pose.GetClip()) > longestName:
		return Errorf("the variant and the clip have over %d bytes of names: give those that the source's view lists", longestName)
	case cut != nil && cut.From != voxkilnv1.CutFront && cut.From != voxkilnv1.CutTop:
		return Errorf("the cut is from %.64q: give front or top", cut.From)
	case cut != nil && (cut.Percent < 1 || cut.Percent > 99):
		return Errorf("the cut takes %d%%: give from 1 to 99", cut.Percent)
	case window != nil && !(window.Radius > 0 && window.Radius+math.Abs(window.X)+math.Abs(window.Y) < furthest):
		return Errorf("the window is at %v, %v with a radius of %v: give metres, and a radius above 0", window.X, window.Y, window.Radius)
	case window != nil && shot.Play:
		return Errorf("a window is one frame, so it excludes play: give one")
	}
	return nil
}

func checkPose(shot *voxkilnv1.Shot) error {
	const latest = 1e9
	p := shot.Pose
	switch {
	case shot.Play && (p == nil || p.Clip == nil):
		return Errorf("play needs a clip: name one in the pose")
	case p == nil:
	case (p.Clip != nil) == (p.MorphTarget != nil || p.Bend != nil) || p.MorphTarget != nil && p.Bend != nil:
		return Errorf("a pose has one of clip, morphTarget and bend: give one, or no pose")
	case !(p.Seconds >= 0 && p.Seconds < latest):
		return Errorf("the pose is %v seconds into its clip: give 0 or more", p.Seconds)
	}
	return nil
}

func checkSubject(m *voxkilnv1.Manifest, shot *voxkilnv1.Shot) error {
	parts := len(m.MeshParts)
	if m.Source.GetVoxels() > 0 {
		parts = len(m.Parts)
	}
	switch {
	case shot.Level > 0 && ModelAt(m, shot.Level) == nil && voxelsAt(m, shot.Level) == nil:
		return Errorf("the asset has no level %d: give one that its manifest lists", shot.Level)
	case shot.Level > 0 && reshapes(RigVariant(m, shot)):
		return Errorf("the variant %.64q changes the shape of only the finest level: leave the level out", shot.GetVariant())
	case Shows(shot, voxkilnv1.ViewPart) && int64(shot.Part) >= int64(parts):
		return Errorf("the asset has no part %d: its manifest lists %d, which count from 0", shot.Part, parts)
	}
	return nil
}
