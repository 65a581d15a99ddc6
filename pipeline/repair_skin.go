package pipeline

import (
	"slices"
	"strconv"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// repairSkins checks each skinned mesh against its skin.
func (j *job) repairSkins() error {
	type pair struct {
		mesh *scene.Mesh
		skin *scene.Skin
	}
	done := map[pair]bool{}
	for _, n := range j.scene.Nodes() {
		if n.Skin == nil {
			continue
		}
		owner := called("mesh", n.Mesh.Name)
		if !slices.ContainsFunc(n.Mesh.Primitives, func(p *scene.Primitive) bool { return len(influences(p.Geometry)) > 0 }) {
			n.Skin = nil
			j.findings.Info("SKIN_REPAIRED", "%s has a skin but no weights; the skin was removed", owner)
			continue
		}
		if done[pair{n.Mesh, n.Skin}] {
			continue
		}
		done[pair{n.Mesh, n.Skin}] = true
		for _, p := range n.Mesh.Primitives {
			wrong, err := repairWeights(p.Geometry, len(n.Skin.Joints), owner)
			if err != nil {
				return err
			}
			if wrong > 0 {
				j.findings.Info("SKIN_REPAIRED", "%s has %s vertices whose weights do not add up to 1; they were rescaled", owner, comma(wrong))
			}
		}
	}
	return nil
}

type influence struct{ joints, weights *mesh.Attribute }

func influences(g *mesh.Mesh) (sets []influence) {
	for {
		n := strconv.Itoa(len(sets))
		set := influence{g.Attribute("JOINTS_" + n), g.Attribute("WEIGHTS_" + n)}
		if set.joints == nil || set.weights == nil {
			return sets
		}
		sets = append(sets, set)
	}
}

// repairWeights makes each vertex's weights add up to 1, over distinct joints.
// It counts the vertices that were off by more than quantisation explains.
func repairWeights(g *mesh.Mesh, joints int, owner string) (wrong int, err error) {
	const remedy = "bind the whole mesh to its skeleton, and export it again"
	sets := influences(g)
	if len(sets) == 0 {
		return 0, fault.Malformed(remedy, "%s is skinned, but one of its primitives has no weights", owner)
	}
	type slot struct{ joint, weight *float32 }
	var used []slot
	for v := range uint32(len(g.Positions)) {
		var total float32
		used = used[:0]
		for i := range 4 * len(sets) {
			s := slot{&sets[i/4].joints.At(v)[i%4], &sets[i/4].weights.At(v)[i%4]}
			if *s.weight > 0 && (*s.joint < 0 || int(*s.joint) >= joints) {
				return 0, fault.Malformed(remedy, "vertex %d of %s follows joint %v, but its skin has %d", v, owner, *s.joint, joints)
			}
			total += *s.weight
			if twin := slices.IndexFunc(used, func(u slot) bool { return *u.joint == *s.joint }); twin >= 0 {
				*used[twin].weight, *s.weight = *used[twin].weight+*s.weight, 0
			}
			if *s.weight > 0 {
				used = append(used, s)
			} else {
				*s.joint = 0
			}
		}
		if total == 0 {
			sets[0].weights.At(v)[0] = 1
		}
		for _, s := range used {
			*s.weight /= total
		}
		if total < 0.98 || total > 1.02 {
			wrong++
		}
	}
	return wrong, nil
}
