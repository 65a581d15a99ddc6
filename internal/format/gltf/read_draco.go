package gltf

import (
	"errors"
	"maps"
	"slices"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/format"
	"github.com/voxkiln/voxkiln/internal/format/draco"
	"github.com/voxkiln/voxkiln/mesh"
)

// undraco decodes a compressed primitive, and puts its data behind accessors of
// its own. The stream is trusted for the counts, which exporters often get wrong.
func (r *reader) undraco(def *primitiveDef) error {
	packed := def.Extensions.Draco
	view, _, err := r.view(packed.BufferView)
	if err != nil {
		return err
	}
	if err := r.charge(view.Size()); err != nil {
		return err
	}
	data, err := format.ReadAll(view)
	if err != nil {
		return err
	}
	m, err := draco.Decode(data, r.charge)
	switch {
	case errors.Is(err, draco.ErrUnsupported) && r.hasFallback(def):
		return nil
	case errors.Is(err, draco.ErrUnsupported):
		return fault.Unsupported("export it again with a current Draco, or without compression", "%v", err)
	case errors.Is(err, draco.ErrDamaged):
		return malformed("%v", err)
	case err != nil:
		return err
	}
	if announced := r.elements(valueOr(def.Indices, def.Attributes[mesh.Position])); int64(len(m.Indices)) > 3*announced {
		return malformed("its Draco data has %d triangles, where %d indices were announced", len(m.Indices)/3, announced)
	}
	add := func(a accessorDef, values any) whole {
		index := whole(len(r.doc.Accessors))
		r.doc.Accessors = append(r.doc.Accessors, a)
		r.inflated[index] = values
		return index
	}
	def.Mode = nil
	def.Indices = new(add(accessorDef{ComponentType: typeUint32, Count: whole(len(m.Indices)), Type: "SCALAR"}, m.Indices))
	for _, name := range slices.Sorted(maps.Keys(packed.Attributes)) {
		index, declared := def.Attributes[name]
		if !declared {
			continue
		}
		a, err := r.accessor(index)
		if err != nil {
			return err
		}
		values, found := m.Attributes[uint32(packed.Attributes[name])]
		if !found || widthTypes[values.Width] == "" {
			return malformed("its Draco data has no %q", name)
		}
		own := accessorDef{ComponentType: a.ComponentType, Normalized: a.Normalized, Count: whole(m.Points), Type: widthTypes[values.Width]}
		def.Attributes[name] = add(own, slices.Clone(values.Values))
	}
	return nil
}

// hasFallback reports whether a compressed primitive's own accessors hold it uncompressed too.
func (r *reader) hasFallback(def *primitiveDef) bool {
	all := slices.Collect(maps.Values(def.Attributes))
	if def.Indices != nil {
		all = append(all, *def.Indices)
	}
	return !slices.ContainsFunc(all, func(index whole) bool {
		a, err := r.accessor(index)
		return err != nil || a.BufferView == nil
	})
}
