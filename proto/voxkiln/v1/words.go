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
	KindMesh    = "mesh"
	KindVoxels  = "voxels"
	KindBlocks  = "blocks"
	KindPreview = "preview"
)

// Values of Job.Kind.
const (
	JobBake     = "bake"
	JobValidate = "validate"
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
