package budget

import (
	"math"

	"github.com/voxkiln/voxkiln/internal/fault"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// raised returns the fix that lifts a check's limit over its figure, or nil if no setting is that limit.
func (c Check) raised() *voxkilnv1.Fix {
	// The figure is often that of the smallest file, and a sound one needs more.
	const room = 2
	roomy := roundUp(room * c.Figure)
	switch c.Name {
	case Faces, FewestFaces:
		return fault.Set(&voxkilnv1.Recipe{MaxFaces: whole(roomy)})
	case FileBytes:
		return fault.Set(&voxkilnv1.Recipe{MaxBytes: whole(roomy)})
	case GPUBytes:
		return fault.Set(&voxkilnv1.Recipe{MaxGpuBytes: &roomy})
	case VoxelCount:
		return fault.Set(&voxkilnv1.Recipe{MaxVoxels: whole(roomy)})
	case TextureSize:
		return fault.Set(&voxkilnv1.Recipe{MaxTextureSize: whole(c.Figure)})
	case DrawCalls:
		return fault.Set(&voxkilnv1.Recipe{MaxDrawCalls: whole(c.Figure)})
	case PartCount:
		return fault.Set(&voxkilnv1.Recipe{MaxParts: whole(c.Figure)})
	}
	return nil
}

// MoreFaces returns the fix that lets a model rise from its target until it is sound: as far as
// its profile usually allows, or else twice as far as now.
func MoreFaces(r *voxkilnv1.Recipe) *voxkilnv1.Fix {
	profiles := voxkilnv1.BuiltInProfiles()
	profile, builtIn := profiles[r.GetProfile()]
	if !builtIn {
		profile = profiles[voxkilnv1.DefaultProfile]
	}
	if r.GetMaxFaces() < profile.MaxFaces {
		return fault.Set(&voxkilnv1.Recipe{MaxFaces: &profile.MaxFaces})
	}
	return fault.Set(&voxkilnv1.Recipe{MaxFaces: whole(2 * float64(r.GetMaxFaces()))})
}

// MoreBytes returns the fix that doubles both budgets of bytes.
func MoreBytes(r *voxkilnv1.Recipe) *voxkilnv1.Fix {
	return fault.Set(&voxkilnv1.Recipe{MaxBytes: whole(2 * float64(r.GetMaxBytes())), MaxGpuBytes: new(2 * r.GetMaxGpuBytes())})
}

// roundUp returns the next number that has one significant digit. n is at least 1.
func roundUp(n float64) float64 {
	step := math.Pow10(int(math.Log10(n)))
	return math.Ceil(n/step) * step
}

func whole(n float64) *uint32 { return new(uint32(min(n, math.MaxUint32))) }
