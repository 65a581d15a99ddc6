package prepare

import (
	"strconv"
	"strings"

	"github.com/voxkiln/voxkiln/internal/base/figures"
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// repairSkins checks each skinned mesh against its skin. The reader leaves no such mesh a primitive without weights.
func (r *repairer) repairSkins() error {
	type pair struct {
		mesh *scene.Mesh
		skin *scene.Skin
	}
	done, skinned := map[pair]bool{}, map[*scene.Mesh]bool{}
	for _, n := range r.scene.Nodes() {
		if n.Skin == nil {
			continue
		}
		owner := fault.Called("mesh", n.Mesh.Name)
		if done[pair{n.Mesh, n.Skin}] {
			continue
		}
		done[pair{n.Mesh, n.Skin}] = true
		skinned[n.Mesh] = true
		for _, p := range n.Mesh.Primitives {
			wrong, crowded, err := repairWeights(p, len(n.Skin.Joints), owner)
			if err != nil {
				return err
			}
			if wrong > 0 {
				r.findings.Add(fault.SkinRepaired, "%s has %s vertices whose weights do not add up to 1; they were rescaled",
					owner, figures.Count(wrong))
			}
			if crowded > 0 {
				r.findings.Add(fault.WeightsLimited,
					"%s has %s vertices that follow more than four joints; each kept its four largest weights",
					owner, figures.Count(crowded))
			}
		}
	}
	for _, m := range r.scene.Meshes() {
		for _, p := range m.Primitives {
			if !skinned[m] && len(p.Geometry.Influences()) > 0 {
				dropInfluences(p, 0)
				r.findings.Add(fault.UnusedData, "%s has joints and weights but no skin; they were left out", fault.Called("mesh", m.Name))
			}
		}
	}
	return nil
}

// dropInfluences keeps only the first few sets of joints and weights.
func dropInfluences(p *scene.Primitive, kept int) {
	p.DropAttributes(func(name string) bool {
		kind, number, _ := strings.Cut(name, "_")
		set, _ := strconv.Atoi(number) // It is a number for the kinds that matter.
		return (kind == "JOINTS" || kind == "WEIGHTS") && set >= kept
	})
}

// repairWeights leaves each vertex its four largest weights, over distinct joints and
// adding up to 1, since engines read no more. It counts the vertices that were
// off by more than quantisation explains, and those that had more joints.
func repairWeights(p *scene.Primitive, joints int, owner string) (wrong, crowded int, err error) {
	const remedy = "bind the whole mesh to its skeleton, and export it again"
	g := p.Geometry
	sets := g.Influences()
	var holds []mesh.Hold
	for v := range uint32(len(g.Positions)) {
		var total float32
		holds = sets.Add(holds[:0], v, 1)
		for _, h := range holds {
			total += h.Weight
			if h.Joint < 0 || int(h.Joint) >= joints {
				return 0, 0, fault.Malformed(remedy, "vertex %d of %s follows joint %v, but its skin has %d", v, owner, h.Joint, joints)
			}
		}
		if total < 0.98 || total > 1.02 {
			wrong++
		}
		if len(holds) > 4 {
			crowded++
		} else if len(holds) == 0 {
			holds = append(holds, mesh.Hold{Weight: 1})
		}
		sets[:1].Set(v, holds)
	}
	dropInfluences(p, 1)
	return wrong, crowded, nil
}
