package voxkilnv1

// ManifestFormatVersion is the Manifest.FormatVersion that this build writes.
const ManifestFormatVersion = 1

// Values of Failure.Reason.
const (
	ReasonMalformed     = "MALFORMED"
	ReasonUnsupported   = "UNSUPPORTED"
	ReasonLimitExceeded = "LIMIT_EXCEEDED"
	ReasonOverBudget    = "OVER_BUDGET"
	ReasonQualityTooLow = "QUALITY_TOO_LOW"
	ReasonEmptyResult   = "EMPTY_RESULT"
	ReasonLoss          = "LOSS"
	ReasonFinding       = "FINDING"
	ReasonTimeout       = "TIMEOUT"
	ReasonOutOfMemory   = "OUT_OF_MEMORY"
	ReasonWorkerLost    = "WORKER_LOST"
	ReasonCancelled     = "CANCELLED"
	ReasonSuperseded    = "SUPERSEDED"
	ReasonInternal      = "INTERNAL"
)

// Values of Finding.Severity.
const (
	SeverityInfo    = "info"
	SeverityWarning = "warning"
	SeverityError   = "error"
)

// Values of Artifact.Kind.
const (
	KindMesh      = "mesh"
	KindVoxels    = "voxels"
	KindBlocks    = "blocks"
	KindQubicle   = "qb"
	KindPreview   = "preview"
	KindCollision = "collision"
	// KindImpostor is the last level of detail, of a few masked cards.
	KindImpostor = "impostor"
	// KindPalette is no output of its own, and comes with KindVoxels.
	KindPalette = "palette"
)

// Values of MeshPart.Role.
const (
	RoleVisual   = "visual"
	RoleLevel    = "lod"
	RoleHidden   = "hidden"
	RoleCollider = "collider"
	RoleNavmesh  = "navmesh"
	RoleOccluder = "occluder"
	RoleTrigger  = "trigger"
)

// Values of Job.Kind.
const (
	JobBake     = "bake"
	JobImport   = "import"
	JobViews    = "views"
	JobValidate = "validate"
)

// Values of View.Name.
const (
	ViewSource      = "source"
	ViewResult      = "result"
	ViewWireframe   = "wireframe"
	ViewVoxels      = "voxels"
	ViewError       = "error"
	ViewCollision   = "collision"
	ViewPart        = "part"
	ViewSourceParts = "source-parts"
	ViewResultParts = "result-parts"
	ViewVoxelsParts = "voxels-parts"
	ViewAtlas       = "atlas"
	ViewUVs         = "uvs"
)

// Values of Cut.From.
const (
	CutFront = "front"
	CutTop   = "top"
)

// Values of Job.State.
const (
	StateQueued     = "queued"
	StateRunning    = "running"
	StateSucceeded  = "succeeded"
	StateFailed     = "failed"
	StateCancelled  = "cancelled"
	StateSuperseded = "superseded"
)

// Values of Batch.State and BatchItem.State, besides those of a job.
const (
	StateFinished = "finished"
	StateWaiting  = "waiting"
)

// Footprint returns what a game pays for the asset.
func (x *Manifest) Footprint() *Footprint {
	f, source := &Footprint{Revision: x.GetRevision(), Profile: x.GetRecipe().GetProfile(), Unbaked: x.GetUnbaked()}, x.GetSource()
	f.SizeBytes, f.Triangles, f.GpuBytes = source.GetSizeBytes(), source.GetTriangles(), source.GetGpuBytes()
	if a := x.GetArtifacts(); len(a) > 0 {
		f.SizeBytes, f.Triangles, f.GpuBytes = a[0].GetSizeBytes(), a[0].GetTriangles(), a[0].GetGpuBytes()
	}
	return f
}

// Ended reports whether the job has reached a state that it never leaves.
func (x *Job) Ended() bool {
	switch x.GetState() {
	case StateSucceeded, StateFailed, StateCancelled, StateSuperseded:
		return true
	}
	return false
}

// Error makes a Failure an error, so that one value travels from a parser to a
// client. Find it in a chain with errors.As.
func (x *Failure) Error() string {
	text := x.GetReason() + ": " + x.GetMessage()
	if x.GetRemedy() != "" {
		text += "; " + x.GetRemedy()
	}
	return text
}
