package turntable

import (
	"context"
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/look/quality"
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/recipe"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	// A clip gets framesASecond, within these bounds. A dense source gets fewer, so that they have about clipFaces together.
	framesASecond, fewestFrames, mostFrames, clipFaces = 20, 8, 48, 10_000_000
	// A window is at most this many times smaller than the model.
	mostZoom = 32
	// raised is the camera's height over a cut from the top, where render.Front has a distance of about 1.
	raised = 1.3
)

// A plan says what each frame of a shot shows.
type plan struct {
	frames  []frame
	seconds []float64
}

type frame struct {
	cast   func() (*cast, error)
	camera render.Camera
	window *voxkilnv1.Window
	// cut is nil for a whole model.
	cut *render.Cut
}

func (r Request) plan(ctx context.Context, of *subjects) (*plan, error) {
	times, err := r.clipTimes()
	if err != nil {
		return nil, err
	}
	still, err := of.in(quality.PoseOf(r.Shot.Pose))
	if err != nil {
		return nil, err
	}
	sphere, box, err := r.extent(ctx, still, times)
	if err != nil {
		return nil, err
	}
	p := &plan{}
	add := func(turn uint32, of func() (*cast, error)) {
		f := frame{cast: of, camera: r.camera(sphere, turn)}
		f.window = r.windowOf(f.camera)
		f.cut = r.cutOf(f.camera, box)
		p.frames = append(p.frames, f)
	}
	for turn := range uint32(recipe.Turns) {
		if !r.Shot.Play && (r.Shot.Turn == nil || turn == r.Shot.GetTurn()) {
			add(turn, func() (*cast, error) { return still, nil })
		}
	}
	if r.Shot.Play {
		p.seconds = times
		for _, seconds := range times {
			add(r.Shot.GetTurn(), func() (*cast, error) { return of.in(r.moment(seconds)) })
		}
	}
	return p, nil
}

func (r Request) moment(seconds float64) scene.Pose {
	return scene.Moment{Clip: r.Shot.Pose.GetClip(), Namesakes: int(r.Shot.Pose.Namesakes), Time: float32(seconds)}
}

// clipTimes returns those of the frames of the shot's clip, from its start to its end, or none if it has no clip.
func (r Request) clipTimes() ([]float64, error) {
	pose := r.Shot.Pose
	if pose == nil || pose.Clip == nil {
		return nil, nil
	}
	clips := clipsOf(r.Source)
	at := slices.IndexFunc(clips, func(c *voxkilnv1.Clip) bool { return c.Name == *pose.Clip && c.Namesakes == pose.Namesakes })
	if at < 0 {
		const remedy = "name one that the source's view lists"
		return nil, fault.New(voxkilnv1.ReasonEmptyResult, remedy, "the source has no clip %.100q", *pose.Clip)
	}
	length := clips[at].Seconds
	if length <= 0 {
		return []float64{0}, nil
	}
	affordable := float64(clipFaces / max(r.Source.Faces(), 1))
	times := make([]float64, int(max(min(math.Round(length*framesASecond)+1, mostFrames, affordable), fewestFrames)))
	step := length / float64(len(times)-1)
	for i := range times {
		times[i] = roundTime(step * float64(i))
	}
	worst := r.Manifest.Quality.GetWorstPose()
	inClip := worst != nil && worst.Clip != nil && *worst.Clip == *pose.Clip && worst.Namesakes == pose.Namesakes
	if inClip && worst.Seconds > 0 && worst.Seconds < length { // It takes the place of the nearest frame, but for the ends.
		times[min(max(int(math.Round(worst.Seconds/step)), 1), len(times)-2)] = worst.Seconds
	}
	return times, nil
}

// extent returns a sphere that holds all that is drawn, and the box of the source. Those of any time in a clip hold the whole clip.
func (r Request) extent(ctx context.Context, still *cast, times []float64) (render.Sphere, mesh.Box, error) {
	box := still[roleSource].Bounds()
	sphere := render.Around(still[roleSource])
	if len(times) > 0 {
		box = mesh.EmptyBox()
		r.eachPoint(ctx, times, func(p mesh.Vec3) { box = box.Extend(p) })
		sphere = render.Sphere{Centre: box.Center(), Radius: 1e-18}
		r.eachPoint(ctx, times, func(p mesh.Vec3) { sphere.Radius = max(sphere.Radius, 1.02*p.Sub(sphere.Centre).Len()) })
	}
	if !(box.Size().X >= 0) { // Nothing shows in this pose.
		box = scene.Bounds(r.Source.Shown())
		sphere = render.Sphere{Centre: box.Center(), Radius: box.Size().Len() / 2}
	}
	for _, model := range still[roleSource+1:] {
		if model != nil {
			sphere = sphere.Holding(model)
		}
	}
	return sphere, box, ctx.Err()
}

// eachPoint visits the source's vertices at some times of the shot's clip.
func (r Request) eachPoint(ctx context.Context, times []float64, visit func(mesh.Vec3)) {
	for i := 0; i < len(times) && ctx.Err() == nil; i++ {
		for _, in := range r.Source.Posed(r.moment(times[i])).Shown() {
			for _, p := range in.Mesh.Primitives {
				for _, point := range in.Positions(p) {
					visit(point)
				}
			}
		}
	}
}

// camera returns that of one side, the first of which is the front. A window is kept on the sphere, and within mostZoom.
func (r Request) camera(sphere render.Sphere, turn uint32) render.Camera {
	front := render.Front
	if r.Shot.Cut.GetFrom() == voxkilnv1.CutTop {
		front.Y = raised
	}
	sine, cosine := math.Sincos(-2 * math.Pi * float64(turn) / recipe.Turns)
	sin, cos := float32(sine), float32(cosine)
	c := sphere.From(mesh.Vec3{X: front.X*cos + front.Z*sin, Y: front.Y, Z: front.Z*cos - front.X*sin})
	if asked := r.Shot.Window; asked != nil {
		whole := r.windowOf(c)
		within := func(offset float64) float32 { return float32(min(max(offset, -2*whole.Radius), 2*whole.Radius)) }
		c.Centre = c.Centre.Add(c.Right.Scale(within(asked.X - whole.X))).Add(c.Up.Scale(within(asked.Y - whole.Y)))
		c.Radius = float32(min(max(asked.Radius, whole.Radius/mostZoom), 2*whole.Radius))
	}
	return c
}

func (r Request) windowOf(c render.Camera) *voxkilnv1.Window {
	origin := r.Source.Origin
	along := func(axis mesh.Vec3) float64 {
		return float64(c.Centre.Dot(axis)) + origin[0]*float64(axis.X) + origin[1]*float64(axis.Y) + origin[2]*float64(axis.Z)
	}
	return &voxkilnv1.Window{X: along(c.Right), Y: along(c.Up), Radius: float64(c.Radius)}
}

// cutOf returns the shot's cut through a box. One from the front runs along the box's nearest side, as the walls of a building do.
func (r Request) cutOf(c render.Camera, box mesh.Box) *render.Cut {
	cut := r.Shot.Cut
	var normal mesh.Vec3
	switch x, z := float64(c.Back.X), float64(c.Back.Z); {
	case cut == nil:
		return nil
	case cut.From == voxkilnv1.CutTop:
		normal.Y = 1
	case math.Abs(x) > math.Abs(z):
		normal.X = float32(math.Copysign(1, x))
	default:
		normal.Z = float32(math.Copysign(1, z))
	}
	a, b := box.Min.Dot(normal), box.Max.Dot(normal)
	near, far := max(a, b), min(a, b)
	// A face that lay in the very plane, as a middle wall may, would be cut to a stipple.
	const aside = 0.03
	return &render.Cut{Normal: normal, Distance: near + (far-near)*(float32(cut.Percent)+aside)/100}
}
