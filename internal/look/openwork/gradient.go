package openwork

import (
	"github.com/voxkiln/voxkiln/internal/look/render"
	"github.com/voxkiln/voxkiln/internal/look/shade"
	"github.com/voxkiln/voxkiln/mesh"
)

const (
	// leastGap is the step in depth from which one surface hides another.
	leastGap = 2 * depthSteps
	// insideOut is how hard a pixel pushes the back of a face out of sight.
	insideOut = 0.2
)

// A looker finds the gradient in one view at a time.
type looker struct {
	*view
	// frame shows the model, and backFrame the backs of its faces.
	frame, backFrame *render.Frame
	model, backs     *shade.Model
	lean             float32
	// faces are as the view shows them, and slopes is the gradient at each point.
	faces  []flatFace
	slopes []mesh.Vec3
}

// A flatFace has its first corner in a picture, and the gradients there of its two weights and its depth.
type flatFace struct {
	corner  mesh.Vec3
	u, v, z [2]float32
}

func newLooker(model, backs *shade.Model, lean float32) *looker {
	return &looker{
		frame: render.NewFrame(side), model: model, backFrame: render.NewFrame(side), backs: backs, lean: lean,
		faces: make([]flatFace, model.Faces()), slopes: make([]mesh.Vec3, len(model.Positions)),
	}
}

// look reads every lineStride-th row and column within a radius of the middle, from firstLine.
func (l *looker) look(v *view, radius, firstLine int) {
	l.view = v
	l.frame.Draw(l.model, v.camera)
	l.backFrame.Draw(l.backs, v.camera)
	clear(l.slopes)
	l.flatten()
	shown := l.frame.Faces
	from, to := (side/2-radius)/lineStride*lineStride, side/2+radius-1
	for y := from; y < to; y++ {
		row, below := shown[y*side:][:side], shown[(y+1)*side:][:side]
		for x := from + firstLine; x < to; x += lineStride {
			if row[x] != below[x] {
				l.pullOutline(y*side+x, (y+1)*side+x, v.down)
			}
		}
		for x := from; x < to && y%lineStride == firstLine; x++ {
			if row[x] != row[x+1] {
				l.pullOutline(y*side+x, y*side+x+1, v.right)
			}
			if x%(2*lineStride) != y%(2*lineStride) {
				continue
			}
			if row[x] != render.NoFace {
				l.pullSurface(y*side + x)
			}
			if l.wanted[y*side+x]&1 == 0 {
				l.pushBack(y*side + x)
			}
		}
	}
}

func (l *looker) flatten() {
	for i := range l.faces {
		f, points := l.model.Indices[3*i:][:3], l.model.Positions
		a := l.project(points[f[0]])
		ab, ac := l.project(points[f[1]]).Sub(a), l.project(points[f[2]]).Sub(a)
		area := ab.X*ac.Y - ab.Y*ac.X
		if max(area, -area) < 1e-4 {
			l.faces[i] = flatFace{corner: a}
			continue
		}
		u, w := [2]float32{ac.Y / area, -ac.X / area}, [2]float32{-ab.Y / area, ab.X / area}
		l.faces[i] = flatFace{a, u, w, [2]float32{u[0]*ab.Z + w[0]*ac.Z, u[1]*ab.Z + w[1]*ac.Z}}
	}
}

// from returns the step from the face's corner to the middle of a pixel.
func (f *flatFace) from(pixel int) (x, y float32) {
	return float32(pixel%side) + 0.5 - f.corner.X, float32(pixel/side) + 0.5 - f.corner.Y
}

func (l *looker) depthAt(pixel int) depth { return l.depthOn(l.frame.Faces[pixel], pixel) }

func (l *looker) depthOn(face uint32, pixel int) depth {
	if face == render.NoFace {
		return ground
	}
	f := &l.faces[face]
	x, y := f.from(pixel)
	return depthOf(f.corner.Z + x*f.z[0] + y*f.z[1])
}

func (l *looker) costAt(pixel int, shown depth) float32 {
	shown = min(shown, l.shown[pixel])
	if shown > l.wanted[pixel] {
		return (1 - l.lean) * cost(shown, l.wanted[pixel])
	}
	return cost(shown, l.wanted[pixel])
}

// pullOutline adds what it would cost for the nearer of two pixels' surfaces to spread over the other.
func (l *looker) pullOutline(a, b int, toward mesh.Vec3) {
	near, far := l.depthAt(a), l.depthAt(b)
	if near > far {
		a, b, near, far, toward = b, a, far, near, toward.Scale(-1)
	}
	if far-leastGap > near {
		l.pull(l.frame.Faces[a], a, toward.Scale((l.costAt(a, near)-l.costAt(a, far)+l.costAt(b, near)-l.costAt(b, far))/2))
	}
}

// pullSurface adds what it would cost for a pixel's face to move in depth, for all the pixels that it stands for.
func (l *looker) pullSurface(pixel int) {
	const half = depthSteps / 2
	d, face := l.depthAt(pixel), l.frame.Faces[pixel]
	slope := 2 * lineStride * (l.costAt(pixel, d+half) - l.costAt(pixel, d-half))
	if slope != 0 {
		l.pull(face, pixel, l.deeper(face).Scale(slope))
	}
}

// deeper returns the gradient of a face's depth at a pixel, as the face moves.
func (l *looker) deeper(face uint32) mesh.Vec3 {
	const steepest = 3
	z := &l.faces[face].z
	return l.away.Sub(l.right.Scale(min(max(z[0], -steepest), steepest))).Sub(l.down.Scale(min(max(z[1], -steepest), steepest)))
}

// pushBack sends the back of a face behind the front that should hide it, where a thin part has turned inside out.
func (l *looker) pushBack(pixel int) {
	back, front := l.backFrame.Faces[pixel], l.frame.Faces[pixel]
	if back == render.NoFace {
		return
	}
	backDepth, frontDepth := l.depthOn(back, pixel), l.depthOn(front, pixel)
	if backDepth > frontDepth || backDepth == frontDepth && back != front {
		return
	}
	l.pull(back, pixel, l.deeper(back).Scale(-insideOut))
	if front != back && frontDepth-leastGap < backDepth {
		l.pull(front, pixel, l.deeper(front).Scale(insideOut))
	}
}

// pull shares a gradient at a pixel among the corners of its face.
func (l *looker) pull(face uint32, pixel int, slope mesh.Vec3) {
	f := &l.faces[face]
	x, y := f.from(pixel)
	u, v := x*f.u[0]+y*f.u[1], x*f.v[0]+y*f.v[1]
	for k, weight := range [3]float32{1 - u - v, u, v} {
		at := &l.slopes[l.model.Indices[3*int(face)+k]]
		*at = at.Add(slope.Scale(min(max(weight, 0), 1)))
	}
}
