package mesh

import (
	"cmp"
	"slices"
	"strconv"
)

// Influences are a mesh's pairs of JOINTS_n and WEIGHTS_n attributes.
type Influences []struct{ Joints, Weights *Attribute }

// Influences returns the attributes that bind m to a skin, sharing their memory.
func (m *Mesh) Influences() (sets Influences) {
	for {
		n := strconv.Itoa(len(sets))
		joints, weights := m.Attribute("JOINTS_"+n), m.Attribute("WEIGHTS_"+n)
		if joints == nil || weights == nil {
			return sets
		}
		sets = append(sets, Influences{{joints, weights}}...)
	}
}

// A Hold is one joint's share in moving a vertex.
type Hold struct{ Joint, Weight float32 }

// Add adds the weights of vertex v, times scale, to holds, which names each joint once.
func (sets Influences) Add(holds []Hold, v uint32, scale float32) []Hold {
	for _, set := range sets {
		for k, joint := range set.Joints.At(v) {
			weight := scale * set.Weights.At(v)[k]
			if weight <= 0 {
				continue
			}
			if at := slices.IndexFunc(holds, func(h Hold) bool { return h.Joint == joint }); at >= 0 {
				holds[at].Weight += weight
			} else {
				holds = append(holds, Hold{joint, weight})
			}
		}
	}
	return holds
}

// Set gives vertex v as many of the largest holds as it has room for, scaled to
// add up to 1. It sorts holds. With none, it changes nothing.
func (sets Influences) Set(v uint32, holds []Hold) {
	room := 0
	for _, set := range sets {
		room += set.Weights.Width
	}
	slices.SortStableFunc(holds, func(a, b Hold) int { return cmp.Compare(b.Weight, a.Weight) })
	var total float64
	for _, h := range holds[:min(room, len(holds))] {
		total += float64(h.Weight)
	}
	for i := 0; i < len(sets) && total > 0; i++ {
		joints, weights := sets[i].Joints.At(v), sets[i].Weights.At(v)
		clear(joints)
		clear(weights)
		for k := 0; k < len(weights) && len(holds) > 0; k++ {
			weights[k] = float32(float64(holds[0].Weight) / total)
			if weights[k] > 0 {
				joints[k] = holds[0].Joint
			}
			holds = holds[1:]
		}
	}
}
