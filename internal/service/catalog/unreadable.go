package catalog

import (
	"errors"
	"fmt"
	"strings"

	"github.com/voxkiln/voxkiln/internal/service/store"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

var errLater = errors.New("a later release wrote it")

// An UnreadableError names a record that is damaged, or in a later format.
type UnreadableError struct {
	Key     string
	cause   error
	version store.Version
}

// Asset returns the id of the asset whose published manifest the record is, or "".
func (e *UnreadableError) Asset() string {
	if !strings.HasPrefix(e.Key, manifestPrefix) {
		return ""
	}
	return assetOf(e.Key)
}

func (e *UnreadableError) damaged() bool { return !errors.Is(e.cause, errLater) }

// Fault says what is the matter.
func (e *UnreadableError) Fault() string {
	if asset := e.Asset(); asset != "" {
		return fmt.Sprintf("the manifest of %q, in %q, cannot be read (%v)", asset, e.Key, e.cause)
	}
	return fmt.Sprintf("the record %q cannot be read (%v)", e.Key, e.cause)
}

// Remedy says what to do about it.
func (e *UnreadableError) Remedy() string {
	switch {
	case !e.damaged():
		return "upgrade voxkiln"
	case e.Asset() != "":
		return "restore it from a backup, or delete the asset and then roll it back or upload it again"
	}
	return "restore it from a backup, or remove it from the store"
}

func (e *UnreadableError) Error() string { return e.Fault() + ": " + e.Remedy() }

// Problem returns the error as the API reports it.
func (e *UnreadableError) Problem() *voxkilnv1.Problem {
	valid := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
	return &voxkilnv1.Problem{Asset: valid(e.Asset()), File: e.Key, Message: valid(e.Error())}
}
