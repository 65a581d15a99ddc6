package quality

import (
	"math"
	"slices"

	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	// maxPoses are compared, or half as many for a source of over heavyVertices.
	maxPoses, heavyVertices = 4, 200_000
	// maxTrials of each kind of pose are tried.
	maxTrials = 96
	// markers is about how many vertices are followed to tell poses apart.
	markers = 512
	// minChange in the distances between markers, as a share of their mean, makes a pose worth drawing.
	minChange = 0.002
)

// Poses chooses a few poses of a scene that differ most from its rest and from each
// other. Moving or turning the whole model makes no difference.
func Poses(s *scene.Scene) (chosen []scene.Pose) {
	poses := trials(s)
	if len(poses) == 0 {
		return nil
	}
	marked, vertices := mark(s)
	most := maxPoses
	if vertices > heavyVertices {
		most /= 2
	}
	rest := spans(marked)
	size := difference(rest, make([]float64, len(rest)))
	shapes := make([][]float64, len(poses))
	novelty := make([]float64, len(poses))
	for i, pose := range poses {
		shapes[i] = spans(marked.Posed(pose))
		// A pose that has shrunk away would be judged far closer than it is seen.
		if own := difference(shapes[i], make([]float64, len(rest))); own > 0.2*size && own < 1e15 {
			novelty[i] = difference(shapes[i], rest)
		}
	}
	for len(chosen) < most && slices.Max(novelty) > minChange*size {
		best := slices.Index(novelty, slices.Max(novelty))
		chosen = append(chosen, poses[best])
		for i := range novelty {
			if novelty[i] > 0 {
				novelty[i] = min(novelty[i], difference(shapes[i], shapes[best]))
			}
		}
	}
	return chosen
}

// trials lists moments spread over the clips, the morph targets, and bends of a skeleton that no clip moves.
func trials(s *scene.Scene) (poses []scene.Pose) {
	joints := s.Joints()
	namesakes := map[string]int{}
	driven := false
	for i, clip := range s.Clips {
		if len(clip.Channels) == 0 {
			continue
		}
		driven = driven || slices.ContainsFunc(clip.Channels, func(c *scene.Channel) bool { return joints[c.Node] })
		moments := min(12, (i+1)*maxTrials/len(s.Clips)-i*maxTrials/len(s.Clips))
		for k := range moments {
			time := clip.End() * (float32(k) + 0.5) / float32(moments)
			poses = append(poses, scene.Moment{Clip: clip.Name, Namesakes: namesakes[clip.Name], Time: time})
		}
		namesakes[clip.Name]++
	}
	targets := 0
	for _, m := range s.Meshes() {
		targets = max(targets, len(m.Weights))
	}
	for target := range min(targets, maxTrials) {
		poses = append(poses, scene.Morph(target))
	}
	if len(joints) > 0 && !driven {
		poses = append(poses, scene.Bend(1), scene.Bend(2))
	}
	return poses
}

// mark returns a clone with a few of each primitive's vertices, and the number that the scene draws.
func mark(s *scene.Scene) (marked *scene.Scene, vertices int) {
	for _, in := range s.Shown() {
		for _, p := range in.Mesh.Primitives {
			vertices += len(p.Geometry.Positions)
		}
	}
	marked = s.Clone()
	for _, n := range marked.Nodes() {
		if n.Instancing != nil { // The copies move as one.
			n.Instancing = &scene.Instancing{Count: min(n.Instancing.Count, 4), Attributes: n.Instancing.Attributes}
		}
	}
	for _, m := range marked.Meshes() {
		for _, p := range m.Primitives {
			own := len(p.Geometry.Positions)
			kept := make([]uint32, min(own, markers, 2+markers*own/max(vertices, 1)))
			for i := range kept {
				kept[i] = uint32(i * own / len(kept))
			}
			p.Geometry = p.Geometry.Pick(kept)
		}
	}
	return marked, vertices
}

// spans returns the distances from each vertex to a near and a far one in the list.
func spans(s *scene.Scene) (lengths []float64) {
	var points []mesh.Vec3
	for _, in := range s.Shown() {
		for _, p := range in.Mesh.Primitives {
			points = append(points, in.Positions(p)...)
		}
	}
	for i, p := range points {
		for _, step := range [...]int{1, 1 + len(points)*3/8} {
			lengths = append(lengths, float64(p.Sub(points[(i+step)%len(points)]).Len()))
		}
	}
	return lengths
}

func difference(a, b []float64) float64 {
	var m mean
	for i := range a {
		m.add(math.Abs(a[i]-b[i]), 1)
	}
	return m.value()
}

// Include adds the figures of one more pose to q. LitDb covers all poses alike, and each other figure is the worst.
func Include(q, posed *voxkilnv1.Quality, pose scene.Pose) {
	q.Poses = append(q.Poses, pose.String())
	earlier := float64(len(q.Poses))
	q.LitDb = round(-10 * math.Log10((earlier*math.Pow(10, -q.LitDb/10)+math.Pow(10, -posed.LitDb/10))/(earlier+1)))
	theirs := damageFigures(posed)
	for i, figure := range damageFigures(q) {
		*figure = max(*figure, *theirs[i])
	}
}

// Describe returns a pose as a manifest has it.
func Describe(pose scene.Pose) *voxkilnv1.Pose {
	described := &voxkilnv1.Pose{}
	switch p := pose.(type) {
	case scene.Moment:
		described.Clip = &p.Clip
		described.Namesakes = uint32(p.Namesakes)
		described.Seconds = round(float64(p.Time))
	case scene.Morph:
		described.MorphTarget = new(uint32(p))
	case scene.Bend:
		described.Bend = new(uint32(p))
	}
	return described
}

// PoseOf undoes Describe. It returns nil for the rest pose.
func PoseOf(p *voxkilnv1.Pose) scene.Pose {
	switch {
	case p == nil:
	case p.Clip != nil:
		return scene.Moment{Clip: *p.Clip, Namesakes: int(p.Namesakes), Time: float32(p.Seconds)}
	case p.MorphTarget != nil:
		return scene.Morph(*p.MorphTarget)
	case p.Bend != nil:
		return scene.Bend(*p.Bend)
	}
	return nil
}
