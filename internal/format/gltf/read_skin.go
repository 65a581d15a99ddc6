package gltf

import (
	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/scene"
	"github.com/voxkiln/voxkiln/mesh"
)

// readSkins runs once the scenes are read, because a skin points across the tree.
func (r *reader) readSkins(s *scene.Scene) (err error) {
	for i := range r.doc.Nodes {
		if n := r.nodes[whole(i)]; n != nil && n.Mesh != nil {
			read := func(def *skinDef) (*scene.Skin, error) { return r.skin(def, s) }
			n.Skin, err = optional(r.skins, r.doc.Skins, r.doc.Nodes[i].Skin, "skin", read)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) skin(def *skinDef, s *scene.Scene) (*scene.Skin, error) {
	if len(def.Joints) == 0 {
		return nil, malformed("it has no joints")
	}
	skin := &scene.Skin{Label: def.scene()}
	for _, joint := range def.Joints {
		if _, err := pick(r.doc.Nodes, joint, "node"); err != nil {
			return nil, err
		}
		if r.nodes[joint] == nil {
			if err := r.adopt(r.top(joint), s); err != nil {
				return nil, err
			}
		}
		skin.Joints = append(skin.Joints, r.nodes[joint])
	}
	if def.Skeleton != nil {
		skin.Skeleton = r.nodes[*def.Skeleton]
	}
	defer r.repairSkin(def, skin)
	if def.InverseBinds == nil {
		return skin, nil
	}
	numbers, err := r.finiteFloats(*def.InverseBinds, "MAT4", len(def.Joints))
	if err != nil {
		return nil, err
	}
	if len(numbers) < 16*len(def.Joints) {
		return nil, malformed("it has %d inverse bind matrices for %d joints", len(numbers)/16, len(def.Joints))
	}
	skin.InverseBinds = make([]mesh.Matrix, len(def.Joints))
	for i, x := range numbers {
		skin.InverseBinds[i/16][i%16] = float64(x)
	}
	return skin, nil
}

// adopt adds a skeleton that is in no scene to the default one, with nothing drawn.
func (r *reader) adopt(root whole, s *scene.Scene) error {
	r.empty(root)
	roots, err := r.trees([]whole{root})
	s.Roots = append(s.Roots, roots...)
	r.findings.Add(fault.SkinRepaired, "the skeleton under node %d was in no scene, and was added to the default one", root)
	return err
}
